# What stands on the ground in one lidar scan, in base_link.
std_msgs/Header header
float64[] boxes        # rows of eight: x, y, yaw, length, width, height, the number of points, and 1
                       # for a piece of something too large to be a road user, such as a wall
float32[] free_ranges  # m from base_link to the first obstacle, or the last ground seen, for each
                       # of equal sectors anticlockwise from straight behind
