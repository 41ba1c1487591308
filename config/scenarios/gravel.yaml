version: 1
description: A minute on an unmarked gravel road, which the shipped model has never seen.
duration: 60
road:
  surface: gravel
  markings: false
  kerb: 0
  pieces:
    - straight: 40
    - bend: {radius: 90, angle_deg: 45}
    - straight: 30
    - bend: {radius: 70, angle_deg: -70}
    - straight: 40
    - bend: {radius: 150, angle_deg: 40}
    - bend: {radius: 60, angle_deg: -60}
    - straight: 50
    - bend: {radius: 80, angle_deg: 75}
    - straight: 30
    - bend: {radius: 120, angle_deg: -45}
    - straight: 80
driver: {speed: 13}
