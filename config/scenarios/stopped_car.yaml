version: 1
description: The driver is not looking, and a car has stopped in the lane.
duration: 12
road:
  pieces:
    - straight: 200
actors:
  - {kind: car, at: 100}
driver:
  speed: 14
  startle_time: 60
  steering_noise: 0
  lapses:
    - {start: 5, end: 200}
