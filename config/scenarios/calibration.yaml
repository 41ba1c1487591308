version: 1
description: Bends both ways at several speeds, which show all that `guardian calibrate` can measure.
duration: 75
road:
  pieces:
    - straight: 40
    - bend: {radius: 25, angle_deg: 80}
    - straight: 30
    - bend: {radius: 20, angle_deg: -90}
    - straight: 70
    - bend: {radius: 110, angle_deg: 35}
    - bend: {radius: 110, angle_deg: -35}
    - straight: 20
    - bend: {radius: 30, angle_deg: 70}
    - straight: 70
    - bend: {radius: 18, angle_deg: -80}
    - straight: 60
    - bend: {radius: 22, angle_deg: 90}
    - straight: 60
    - bend: {radius: 20, angle_deg: -70}
    - bend: {radius: 30, angle_deg: 50}
    - straight: 200
driver:
  speed: 15
