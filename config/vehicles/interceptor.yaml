# An example of a kit that feeds the car's own torque and pedal sensors. Copy it for yours.
version: 1
car:
  authority: {braking: 8.0, lateral_acceleration: 4.0, nudge: 3.0, nudge_time: 0.4}
torque_steering:  # in mNm, as if from the driver's hands
  most: 4000
  rise: 100
  fall: 150
  per_lateral_acceleration: 720
can:
  dbc: interceptor
  messages:
    STEERING_SPOOF: {rate: 100, counter: Counter, checksum: xor}
    PEDAL_SPOOF: {rate: 50, counter: Counter, checksum: xor}
    SENSORS: {rate: 50, counter: Counter, checksum: xor}
    CHASSIS: {rate: 100, counter: Counter, checksum: xor}
  commands:
    steering_enabled: {signal: STEERING_SPOOF.Enable}
    steering: {signal: STEERING_SPOOF.Torque}
    alert: {signal: STEERING_SPOOF.Beeper}
    speed_enabled: {signal: PEDAL_SPOOF.Enable}
    accelerator: {signal: PEDAL_SPOOF.Throttle, scale: 0.01}
    brake: {signal: PEDAL_SPOOF.Brake, scale: 0.01}
  reports:
    wheel_angle: {signal: CHASSIS.Angle, scale: -0.0174532925}
    left_speed: {signal: CHASSIS.RearLeft, scale: 0.277777778}
    right_speed: {signal: CHASSIS.RearRight, scale: 0.277777778}
    driver_torque: {signal: SENSORS.Torque, scale: 0.001}
    accelerator: {signal: SENSORS.Throttle, scale: 0.01}
    brake: {signal: SENSORS.Brake, scale: 0.01}
    steering_fault: {signal: SENSORS.Fault}
    kill_switch: {signal: SENSORS.KillSwitch}
    mode_button: {signal: SENSORS.Button}
