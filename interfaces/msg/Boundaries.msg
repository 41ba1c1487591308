# The nearest boundary on each side of the car: lane markings, or kerbs.
std_msgs/Header header
Boundary left
Boundary right
