"""Fusion: the car's own motion, and tracks of everything round it."""
