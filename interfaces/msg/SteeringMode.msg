# One manoeuvre that a driver might choose here. Curvatures are in 1/m, positive left.
float64 weight  # probability of this manoeuvre
float64 mean
float64 sigma
float64 lower   # lower and upper hold 90% of the commands of drivers who choose it
float64 upper
float64 least   # least and most hold 99% of them
float64 most
