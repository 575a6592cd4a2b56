# Six swinging hips, each with a lifting leg.
# Sizes are length, width and height in metres; masses are in kilograms.
format: 1
trunk: {size: [0.24, 0.1, 0.05], mass: 0.7}
# For every part: a positive command lifts it, or swings it to the left; the stall torque of an XM430-W350.
servo: {direction: 1, torque: 4.1}
parts:
  - {name: hip 1, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: hip 2, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: hip 3, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: hip 4, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: hip 5, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: hip 6, size: [0.05, 0.03, 0.03], mass: 0.08, axis: swinging}
  - {name: leg 1, size: [0.12, 0.025, 0.025], mass: 0.1}
  - {name: leg 2, size: [0.12, 0.025, 0.025], mass: 0.1}
  - {name: leg 3, size: [0.12, 0.025, 0.025], mass: 0.1}
  - {name: leg 4, size: [0.12, 0.025, 0.025], mass: 0.1}
  - {name: leg 5, size: [0.12, 0.025, 0.025], mass: 0.1}
  - {name: leg 6, size: [0.12, 0.025, 0.025], mass: 0.1}
