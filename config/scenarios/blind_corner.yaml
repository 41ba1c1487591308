version: 1
description: A car that a building hides, and that says where it is by radio, crosses without yielding.
duration: 8
road:
  pieces: [{straight: 60}, {junction: {kind: crossroads, take: straight}}, {straight: 60}]
actors:
  - {kind: car, at: 72.75, offset: -72, heading: leftwards, speed: 11, broadcasts: true}
  - {kind: building, at: 57, offset: -12}
  - {kind: building, at: 57, offset: -28}
  - {kind: building, at: 41, offset: -12}
driver: {speed: 11, lapses: [{start: 0, end: 200}]}
