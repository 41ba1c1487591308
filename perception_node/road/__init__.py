"""Where the road goes: lane markings from the camera, and kerbs from the lidar."""
