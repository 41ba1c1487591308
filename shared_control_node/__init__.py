"""The decision: the driver's command, or the nearest one that is safe."""
