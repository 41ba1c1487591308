# A stock TSS2 Prius through its driver-assistance messages. It can nudge the steering and brake
# gently, only while cruise is on: it cannot be a full guardian. See docs/vehicle.md.
version: 1
car:
  authority:
    braking: 3.5
    acceleration: 2.0
    jerk: 8.0
    lateral_acceleration: 3.0
    nudge: 1.2  # against the driver's resting arms
    nudge_time: 1.0
controls:
  override_torque: 3.0
  accelerator_blocks_braking: true
torque_steering:  # in the steering unit's own counts
  most: 1500
  rise: 15
  fall: 25
  per_lateral_acceleration: 760
  beyond_motor: 350
  driver_limit: 5.0
  fast_wheel: {rate: 1.7, frames: 17}
can:
  dbc: toyota
  messages:
    STEERING_LKA: {rate: 100, counter: Counter, checksum: toyota, constants: {AlwaysOne: 1}}
    ACC_CONTROL:
      rate: 33
      checksum: toyota
      constants: {CruiseType: 1, ShowLead: 1, LongPress: 3, ReleaseStandstill: 1}
    STEER_ANGLE_SENSOR: {rate: 83, checksum: toyota}
    STEER_TORQUE_SENSOR: {rate: 50, checksum: toyota}
    WHEEL_SPEEDS: {rate: 83}
    BRAKE_MODULE: {rate: 40}
    PCM_CRUISE: {rate: 33, checksum: toyota}
    EPS_STATUS: {rate: 25}
    BLINKERS: {}  # these two are sent seldom, so their silence means nothing
    GEAR_PACKET: {}
    RADAR_TRACK: {bus: 1, checksum: toyota}
  commands:
    steering_enabled: {signal: STEERING_LKA.Request}
    steering: {signal: STEERING_LKA.Torque}
    speed_enabled: {signal: ACC_CONTROL.PermitBraking}
    acceleration: {signal: ACC_CONTROL.Acceleration}
    cancel_cruise: {signal: ACC_CONTROL.Cancel}
  reports:
    wheel_angle: {signal: STEER_ANGLE_SENSOR.Angle, plus: Fraction, scale: 0.0174532925}
    wheel_rate: {signal: STEER_ANGLE_SENSOR.Rate, scale: 0.0174532925}
    driver_torque: {signal: STEER_TORQUE_SENSOR.Driver, scale: 0.01}  # taken as 100 to the N m
    motor_torque: {signal: STEER_TORQUE_SENSOR.Motor, scale: 0.73}
    left_speed: {signal: WHEEL_SPEEDS.RearLeft, scale: 0.277777778}
    right_speed: {signal: WHEEL_SPEEDS.RearRight, scale: 0.277777778}
    front_speed: {signal: WHEEL_SPEEDS.FrontLeft, plus: FrontRight, scale: 0.138888889}
    speed_fault: {signal: WHEEL_SPEEDS.RearLeftFault, plus: RearRightFault}
    # These pedals are only switches here, so each stands for a light press.
    brake: {signal: BRAKE_MODULE.Pressed, values: {0: 0, 1: 0.15}}
    accelerator: {signal: PCM_CRUISE.AcceleratorReleased, values: {1: 0, 0: 0.15}}
    cruise: {signal: PCM_CRUISE.Active}
    steering_fault: {signal: EPS_STATUS.State, values: {1: 0, 5: 0}, otherwise: 1}
    turn_signal: {signal: BLINKERS.Side, values: {3: 0, 1: 1, 2: -1}}
    reverse: {signal: GEAR_PACKET.Gear, values: {0: 0, 16: 1}}
  radar:
    message: RADAR_TRACK
    first_id: 0x180
    count: 16
    signals:
      x: {signal: RADAR_TRACK.Distance}
      y: {signal: RADAR_TRACK.Right, scale: -1}
      closing_speed: {signal: RADAR_TRACK.RelativeSpeed, scale: -1}
      valid: {signal: RADAR_TRACK.Valid}
