# What the driver asks for.
int8 SIGNAL_RIGHT=-1
int8 SIGNAL_OFF=0
int8 SIGNAL_LEFT=1

std_msgs/Header header
float64 curvature     # 1/m, positive left; read from the torque while the guardian holds the wheel
float64 acceleration  # m/s^2
float64 wheel_torque  # N m, positive left
float64 accelerator   # pedal travel, 0 to 1
float64 brake         # pedal travel, 0 to 1
int8 turn_signal
