# What the car reports, and who is in control of it.
std_msgs/Header header
string mode             # manual, parallel or computer
string reason           # why the mode last changed
float64 speed           # m/s, from the undriven wheels
float64 curvature       # 1/m, from the measured steering angle
bool steering_enabled   # the steering actuator is obeying the guardian
bool speed_enabled      # the throttle and brake are
