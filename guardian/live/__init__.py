"""The live runner: real rclpy nodes on Fast DDS, in several processes."""
