# The nearest point in one of twelve zones round the car.
string name       # such as "front", "rear left", "rear left corner" or "right side"
float64 distance  # m from the body
float64 x         # in base_link
float64 y
