# Every place at which the road is reported closed, in degrees.
std_msgs/Header header
float64[] latitudes
float64[] longitudes
