"""A point-cloud map, and finding the car in it."""
