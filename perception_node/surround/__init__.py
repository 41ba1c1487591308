"""The view from above, and the mirrors."""
