# A line along the road, in base_link:
# y = offset + heading * x + curvature * x^2 / 2 + curvature_rate * x^3 / 6
bool known              # false: nothing was found, and the rest means nothing
float64 offset
float64 heading
float64 curvature
float64 curvature_rate
float64[16] covariance  # of those four; row-major
float64 reach           # m ahead to which it was seen
