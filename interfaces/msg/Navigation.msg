# Where the car is on its route.
std_msgs/Header header
string turn          # the next manoeuvre: left, right, straight, u-turn or arrive; empty with no route
string road          # the name of the road that it leads to
float64 distance     # m to it
float64 remaining    # m to the goal
float64 speed_limit  # m/s on this road; infinite where the map gives none
bool at_junction     # near enough to one that the lane no longer shows the way
