# One object in an image.
string label         # car, truck, cyclist, pedestrian, traffic light or stop sign
float64 probability
float64[4] box       # left, top, right and bottom, as shares of the image's width and height
float64[4] sight     # the same edges seen from the camera, in rad: rightwards of ahead, and downwards
