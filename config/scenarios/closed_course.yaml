version: 1
description: An empty straight at 13 km/h, on which to rehearse `guardian commission`.
duration: 240
road:
  lanes: 3
  pieces:
    - straight: 1000
driver:
  speed: 3.6
