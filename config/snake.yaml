# A trunk and four lifting segments in a row.
# Sizes are length, width and height in metres; masses are in kilograms.
format: 1
trunk: {size: [0.1, 0.07, 0.05], mass: 0.25}
# For every part: a positive command lifts it; the stall torque of an XM430-W350.
servo: {direction: 1, torque: 4.1}
parts:
  - {name: segment 1, size: [0.09, 0.06, 0.035], mass: 0.14}
  - {name: segment 2, size: [0.09, 0.06, 0.035], mass: 0.14}
  - {name: segment 3, size: [0.09, 0.06, 0.035], mass: 0.14}
  - {name: segment 4, size: [0.09, 0.06, 0.035], mass: 0.14}
