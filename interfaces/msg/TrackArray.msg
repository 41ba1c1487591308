# Everything being tracked, in base_link at the stamp.
std_msgs/Header header
Track[] tracks
