# The 2017 RAV4 of the comma2k19 recordings, as changes to the Prius.
version: 1
based_on: toyota
car:
  steering: {wheelbase: 2.65, ratio: 16.9}
can:
  messages:
    OLDER_BRAKE_MODULE: {rate: 40}
  reports:
    brake: {signal: OLDER_BRAKE_MODULE.Pressed}
  radar: {first_id: 0x210}
