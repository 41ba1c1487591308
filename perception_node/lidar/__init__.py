"""From one lidar scan to boxes round what stands on the ground."""
