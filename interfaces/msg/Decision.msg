# What the car should do. The stamp is that of the newest measurement behind it.
std_msgs/Header header
string mode                    # manual, parallel or computer
Command human                  # what the driver asked for
Command autonomy               # what the stack would do alone
Command output                 # what goes to the car
bool armed                     # able to act
bool intervening               # parallel mode: the output is neither the driver's command nor cruise's
bool steer                     # the output's curvature is to be enforced
bool control_speed             # the output's acceleration is to be enforced
bool warn                      # the driver is to be warned
DriverWarning[] warnings       # those in force, the most urgent first
float64 curvature_lower        # the learned bounds for intervening; infinite where there are none
float64 curvature_upper
float64 collision_probability  # within 1.5 s, if nobody changes the requested command
float64 clearance              # m from the bumper to the first thing on the output's arc
float64 path_length            # m for which that arc is known to be on the road; 0 if it is not
string[] lost                  # inputs that have stopped: camera, lidar, motion, gnss
string reason
Audit audit
string run_token               # a decision from any other run is ignored
