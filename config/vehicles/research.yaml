# The reference Prius with a drive-by-wire kit that obeys a steering angle and an acceleration.
version: 1
can:
  dbc: research
  messages:
    COMMAND: {rate: 100, counter: Counter, checksum: crc16}
    STEERING: {rate: 50, counter: Counter, checksum: crc16}
    CONTROLS: {rate: 50, counter: Counter, checksum: crc16}
    WHEELS: {rate: 50, counter: Counter, checksum: crc16}
  commands:
    steering_enabled: {signal: COMMAND.SteeringEnable}
    steering: {signal: COMMAND.WheelAngle}
    speed_enabled: {signal: COMMAND.SpeedEnable}
    acceleration: {signal: COMMAND.Acceleration}
    alert: {signal: COMMAND.Alert}
  reports:
    wheel_angle: {signal: STEERING.WheelAngle}
    driver_torque: {signal: STEERING.DriverTorque}
    steering_fault: {signal: STEERING.Fault}
    accelerator: {signal: CONTROLS.Accelerator}
    brake: {signal: CONTROLS.Brake}
    turn_signal: {signal: CONTROLS.TurnSignal}
    kill_switch: {signal: CONTROLS.KillSwitch}
    mode_button: {signal: CONTROLS.ModeButton}
    bookmark_button: {signal: CONTROLS.Bookmark}
    cruise_button: {signal: CONTROLS.Cruise}
    reverse: {signal: CONTROLS.Reverse}
    left_speed: {signal: WHEELS.RearLeft}
    right_speed: {signal: WHEELS.RearRight}
    front_speed: {signal: WHEELS.Front}
    wipers: {signal: CONTROLS.Wipers}
    temperature: {signal: CONTROLS.Temperature}
