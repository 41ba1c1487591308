# One ETSI ITS message, in unaligned PER.
std_msgs/Header header
uint8[] data
