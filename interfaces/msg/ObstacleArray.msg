# What stands on the ground in one lidar scan, in base_link.
std_msgs/Header header
Obstacle[] obstacles
