# Raw bus traffic, batched because every message costs CPU time.
std_msgs/Header header
CanFrame[] frames
