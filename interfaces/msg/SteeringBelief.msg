# The curvature that a driver would choose, judged from one camera frame (whose stamp this carries).
std_msgs/Header header
float32[] curvatures     # bin centres, 1/m, positive left
float32[] probabilities  # of each bin
float64 mean
SteeringMode[] modes     # most probable first
float64 epistemic_sigma  # 1/m: the model's own doubt, apart from the road's ambiguity
float64 trust            # 0 (unlike anything it was trained on) to 1
float64 slowest          # m/s between which this model may steer this car; both 0 if it only advises
float64 fastest
