# What the car reports, and who is in control of it.
std_msgs/Header header
string mode            # manual, parallel or computer
string state           # the mode, or: brakes_only, finishing_stop, stopping, listening
string reason          # why the state last changed, or why a request was refused
float64 speed          # m/s, from the undriven wheels; negative in reverse
float64 curvature      # 1/m, from the measured steering angle
bool steering_enabled  # the steering actuator is told to obey the guardian
bool speed_enabled     # the throttle and brake are
bool may_steer         # false while the driver has taken the wheel by force, or it is left to them
float64 wheel_slip     # the share by which the front wheels outrun the rear; NaN if not reported
float64 temperature    # degrees Celsius outside; likewise
float64 wipers         # 1 if on, 0 if off; likewise
bool reverse           # that gear is selected
float64 cruise_speed   # m/s set for adaptive cruise; NaN while that is off
