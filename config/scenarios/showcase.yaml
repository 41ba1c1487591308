version: 1
description: A distracted driver drifts off a bend, and then does not see a pedestrian.
duration: 34
road:
  pieces:
    - straight: 70
    - bend: {radius: 110, angle_deg: 45}
    - straight: 260
actors:
  - {kind: car, at: 330, offset: 3.5, heading: oncoming, speed: 12}
  - {kind: cyclist, at: 60, offset: 4.6, heading: oncoming, speed: 4}
  - {kind: car, at: 240, offset: -3.6}
  - {kind: pedestrian, at: 340, offset: -4.6, heading: leftwards, speed: 1.4, waits_for: 290}
driver:
  speed: 14
  lapses:
    - {start: 45, end: 150}
    - {start: 275, end: 350}
