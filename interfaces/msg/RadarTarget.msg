# One object that a radar reports, in metres from the radar: x forward, y left.
uint32 id
float64 x
float64 y
float64 closing_speed  # m/s, positive when the gap shrinks
