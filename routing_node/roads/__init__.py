"""The roads of an OpenStreetMap file, and routes on them."""
