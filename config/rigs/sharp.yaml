# The light rig with a camera fine enough to read signs, and four more for the surround view.
version: 1
camera:
  frame: camera_optical
  mount: {x: 1.9, z: 1.3}
  rate: 10
  width: 1280
  height: 400
  fov_deg: 70
other_cameras:
  - {frame: nose_optical, mount: {x: 3.65, z: 0.7, pitch_deg: 30}, fov_deg: 140}
  - {frame: left_optical, mount: {x: 2.1, y: 1.0, z: 1.0, pitch_deg: 25, yaw_deg: 115}, fov_deg: 140}
  - {frame: right_optical, mount: {x: 2.1, y: -1.0, z: 1.0, pitch_deg: 25, yaw_deg: -115}, fov_deg: 140}
  - {frame: rear_optical, mount: {x: -0.9, z: 1.0, pitch_deg: 30, yaw_deg: 180}, fov_deg: 130}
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
