# The reference car's sensors, as `guardian bench live` plays them.
version: 1
camera: {frame: camera_optical, mount: {x: 1.1, z: 1.65}, rate: 30, width: 960, height: 604, fov_deg: 45}
other_cameras:
  - {frame: left_optical, mount: {x: 2.0, y: 0.9, z: 1.1, yaw_deg: 120}, rate: 30, width: 960, height: 604, fov_deg: 100}
  - {frame: right_optical, mount: {x: 2.0, y: -0.9, z: 1.1, yaw_deg: -120}, rate: 30, width: 960, height: 604, fov_deg: 100}
lidar: {frame: lidar, mount: {x: 0.76, z: 1.73}, beams: 64, columns: 2600}
imu: {frame: imu, mount: {z: 0.4}, rate: 100}
gnss: {frame: gnss, mount: {x: 0.5, z: 1.55}}
scanners:
  - {frame: scanner_front_left, mount: {x: 3.65, y: 0.9, z: 0.5, yaw_deg: 45}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
  - {frame: scanner_front_right, mount: {x: 3.65, y: -0.9, z: 0.5, yaw_deg: -45}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
  - {frame: scanner_rear_left, mount: {x: -0.9, y: 0.9, z: 0.5, yaw_deg: 135}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
  - {frame: scanner_rear_right, mount: {x: -0.9, y: -0.9, z: 0.5, yaw_deg: -135}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
