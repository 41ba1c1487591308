# What the driver should be hearing. Repeated steadily, so that it also serves as a heartbeat.
std_msgs/Header header
string kind  # none, engaged, disengaged, warning, takeover, unprotected or stack_lost
string reason
string danger  # of a warning: the most urgent in force, if any
