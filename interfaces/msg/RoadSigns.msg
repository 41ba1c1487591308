# What the signs ahead and last passed say, once they have been read in several frames.
std_msgs/Header header
float64 speed_limit    # m/s; infinite where none is known
float64 stop_distance  # m ahead of base_link, at the stamp, to a stop sign; infinite for none
