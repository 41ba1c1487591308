version: 1
description: An attentive driver takes a fork, a T and a crossroads.
duration: 90
road:
  pieces:
    - straight: 80
    - junction: {kind: fork, take: right}
    - straight: 110
    - junction: {kind: t, take: left}
    - straight: 110
    - junction: {kind: crossroads, take: right}
    - straight: 50
driver: {speed: 12}
