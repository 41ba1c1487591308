"""Perception: a steering belief from the camera and obstacles from the lidar."""
