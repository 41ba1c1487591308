# An oriented box round the points of one object, in metres and radians.
float64 x
float64 y
float64 yaw
float64 length
float64 width
float64 height
uint32 points
bool structure  # one piece of something too large to be a road user, such as a wall
