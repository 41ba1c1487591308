# One thing that the guardian could do, with the best plan that begins so.
string action                  # pass, warn, steer, brake, or steer and brake
float64 collision_probability  # that the tracks show on that plan
float64 departure_probability  # of leaving the drivable space on it, unintentionally
float64 harm                   # both, believed and weighed by severity; 1 is a crash at 2.5 m/s
float64 utility                # expected; the greatest is chosen
