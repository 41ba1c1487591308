# The simulator's rig: small enough for scenario suites. Metres and degrees from the rear axle.
version: 1
camera:
  frame: camera_optical
  mount: {x: 1.9, z: 1.3}
  rate: 10
  width: 384
  height: 160
  fov_deg: 85
lidar:
  frame: lidar
  mount: {x: 1.2, z: 1.85}
  rate: 10
  beams: 32
  columns: 1000
  reach: 100
imu:
  frame: imu
  mount: {z: 0.4}
  rate: 100
gnss:
  frame: gnss
  mount: {x: 0.5, z: 1.55}
  rate: 10
