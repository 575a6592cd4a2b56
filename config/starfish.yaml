# The four-legged robot of Bongard, Zykov and Lipson (2006), as boxes.
# Sizes are length, width and height in metres; masses are in kilograms.
format: 1
trunk: {size: [0.1, 0.1, 0.067], mass: 0.5}
# For every part: a positive command lifts it; the stall torque of an XM430-W350.
servo: {direction: 1, torque: 4.1}
parts:
  - {name: upper leg 1, size: [0.095, 0.07, 0.025], mass: 0.143}
  - {name: upper leg 2, size: [0.095, 0.07, 0.025], mass: 0.143}
  - {name: upper leg 3, size: [0.095, 0.07, 0.025], mass: 0.143}
  - {name: upper leg 4, size: [0.095, 0.07, 0.025], mass: 0.143}
  - {name: lower leg 1, size: [0.11, 0.026, 0.026], mass: 0.128}
  - {name: lower leg 2, size: [0.11, 0.026, 0.026], mass: 0.128}
  - {name: lower leg 3, size: [0.11, 0.026, 0.026], mass: 0.128}
  - {name: lower leg 4, size: [0.11, 0.026, 0.026], mass: 0.128}
