version: 1
description: An attentive driver on a winding road with traffic. Nothing needs doing.
duration: 60
road:
  pieces:
    - straight: 60
    - bend: {radius: 120, angle_deg: -40}
    - straight: 80
    - bend: {radius: 70, angle_deg: 70}
    - straight: 60
    - bend: {radius: 200, angle_deg: -30}
    - straight: 200
actors:
  - {kind: car, at: 70, speed: 11}
  - {kind: car, at: 220, offset: 3.5, heading: oncoming, speed: 13}
  - {kind: car, at: 520, offset: 3.5, heading: oncoming, speed: 13}
  - {kind: car, at: 180, offset: -3.3}
  - {kind: cyclist, at: 300, offset: -2.6, speed: 4}
  - {kind: pedestrian, at: 420, offset: -3.2, speed: 1.2}
