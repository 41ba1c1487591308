# Everything behind a decision. `guardian explain` puts it in words.

# Bayes' rule, for a collision within 1.5 s if nobody changes the command.
float64 prior             # for this driver, road and view
float64 evidence          # the probability that the tracks show a collision course
float64 hit_rate          # how often they do before a real collision
float64 false_alarm_rate  # and how often otherwise

# Beliefs about what cannot be seen.
float64 lapsing           # that the driver is not attending
float64 wet
float64 icy
float64 grip              # m/s^2 that plans count on
float64 camera_health     # that it is sound
float64 lidar_health
uint8 occluders           # still things by the path that could hide somebody

bool can_steer
Option[] options          # less any whose cost alone is more than the best
string action             # the one chosen
string hazard             # what made the driver's command unsafe
string constraint         # what kept the output from being nearer to it
