std_msgs/Header header
ParkingZone[] zones  # those that have anything within 2.5 m
float64 gap_length   # m, of a space just passed that is long enough to park in; else 0
int8 gap_side        # 1 for left, -1 for right
