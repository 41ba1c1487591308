# What stands on the ground in one lidar scan, in base_link.
std_msgs/Header header
Obstacle[] obstacles
float32[] free_ranges  # m from base_link to the first obstacle, or the last ground seen, for each
                       # of equal sectors anticlockwise from straight behind
