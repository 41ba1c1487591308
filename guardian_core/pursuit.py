"""Pure pursuit: the textbook model of a driver who steers for a point on the lane ahead."""

PREVIEW_TIME = 1.2  # s
SHORTEST_PREVIEW = 7.0  # m: the bonnet hides anything much nearer


def preview_distance(speed: float) -> float:
    return max(SHORTEST_PREVIEW, PREVIEW_TIME * speed)


def pursuit_curvature(forward: float, left: float) -> float:
    """The curvature of the arc from the rear axle to a point, in metres from it."""
    return 2 * left / (forward**2 + left**2)
