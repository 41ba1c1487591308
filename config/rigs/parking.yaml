# The light rig, with a planar scanner at two corners and ultrasound in both bumpers.
version: 1
camera: {frame: camera_optical, mount: {x: 1.9, z: 1.3}, width: 384, height: 160, fov_deg: 85}
lidar: {frame: lidar, mount: {x: 1.2, z: 1.85}, beams: 32, columns: 1000}
imu: {frame: imu, mount: {z: 0.4}, rate: 100}
gnss: {frame: gnss, mount: {x: 0.5, z: 1.55}}
scanners:
  - {frame: scanner_front, mount: {x: 3.65, y: -0.9, z: 0.5, yaw_deg: -45}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
  - {frame: scanner_rear, mount: {x: -0.9, y: 0.9, z: 0.5, yaw_deg: 135}, rate: 25, fov_deg: 270, beams: 541, reach: 20}
ultrasound:
  - {frame: echo_front_left, mount: {x: 3.65, y: 0.5, z: 0.5}}
  - {frame: echo_front_right, mount: {x: 3.65, y: -0.5, z: 0.5}}
  - {frame: echo_rear_left, mount: {x: -0.9, y: 0.5, z: 0.5, yaw_deg: 180}}
  - {frame: echo_rear_right, mount: {x: -0.9, y: -0.5, z: 0.5, yaw_deg: 180}}
