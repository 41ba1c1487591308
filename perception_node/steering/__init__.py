"""From one camera frame to a distribution over curvature, its modes and how far to trust them."""
