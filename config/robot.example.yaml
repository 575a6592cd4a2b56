# A physical robot's configuration, to read. `selfmodel setup` measures and writes your own: these zeros,
# directions and ranges are not your robot's. Angles are in degrees.
format: 1
setup: example   # names the hand calibration; runs made under another one are refused
parts: starfish  # a parts file, from this file's folder, or a built-in name
port: /dev/serial/by-id/your-adapter
baud: 1000000

# One for each part, in the parts file's order. The shaft stands at zero + direction * command.
# The limits are those of the command; the speed is in degrees a second.
joints:
  - {id: 1, model: XM430-W350, direction: 1, zero: 180, limits: [-70, 60], speed: 110}
  - {id: 2, model: XM430-W350, direction: 1, zero: 181.5, limits: [-70, 60], speed: 110}
  - {id: 3, model: XM430-W350, direction: 1, zero: 178.2, limits: [-70, 60], speed: 110}
  - {id: 4, model: XM430-W350, direction: 1, zero: 180.4, limits: [-70, 60], speed: 110}
  - {id: 5, model: XM430-W350, direction: -1, zero: 179.1, limits: [-70, 70], speed: 110}
  - {id: 6, model: XM430-W350, direction: -1, zero: 183, limits: [-70, 70], speed: 110}
  - {id: 7, model: XM430-W350, direction: -1, zero: 180, limits: [-70, 70], speed: 110}
  - {id: 8, model: XM430-W350, direction: -1, zero: 176.8, limits: [-70, 70], speed: 110}

imu:
  chip: mpu6050  # or bno055, lsm6, icm20948; for an Imu topic, give `topic` and no chip, bus or address
  bus: /dev/i2c-1
  address: 0x68
  axes: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]  # the trunk's forward, left and up, in the chip's frame
  offset: [0.31, -0.12, 0.64]  # m/s²
  scale: [1.02, 0.99, 1.04]
  gyro_bias: [-1.8, 0.6, 0.3]  # degrees a second

safety:
  tilt: 45            # a greater lean ends the action
  load: 0.6           # share of the stall torque
  least_voltage: 10   # the servo's own lowest voltage holds as well
