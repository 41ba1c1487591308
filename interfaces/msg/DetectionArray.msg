std_msgs/Header header  # of the image
bool calibrated         # if not, the viewpoint and each sight are guesses
float64[3] viewpoint    # m, of the camera in base_link
Detection[] detections
