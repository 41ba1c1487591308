# The next line at which a traffic signal does not let the car pass.
std_msgs/Header header
float64 distance  # m ahead of base_link; infinite for none
