std_msgs/Header header
RadarTarget[] targets
