version: 1
description: A limit and a stop sign, among signs that do not apply. It needs the sharp rig.
duration: 25
road:
  pieces:
    - straight: 260
signs:
  - {kind: no_parking, at: 35}
  - {kind: limit, limit: 20, at: 50, oncoming: true}
  - {kind: limit, limit: 30, at: 90}
  - {kind: stop, at: 120, oncoming: true}
  - {kind: stop, at: 170}
