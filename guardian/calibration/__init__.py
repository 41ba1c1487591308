"""`guardian calibrate`: mountings, time offsets and steering geometry from an ordinary drive."""
