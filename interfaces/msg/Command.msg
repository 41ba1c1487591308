# What to do with the car, in terms that carry over between cars.
float64 curvature     # 1/m, positive left
float64 acceleration  # m/s^2, negative when braking
