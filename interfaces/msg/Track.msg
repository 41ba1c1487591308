# One object followed over time, in metres, seconds and radians.
uint32 id
float64 x
float64 y
float64 yaw
float64 vx              # over the ground, along the axes of the array's frame
float64 vy
float64 acceleration    # along its velocity
float64 length
float64 width
float64 height
float64[16] covariance  # of x, y, vx, vy; row-major
float64 existence       # probability that the object is real
float64 moving          # probability that it moves at all; velocity and covariance span both cases
string label            # from size and camera: vehicle, cyclist, pedestrian, structure or unknown
