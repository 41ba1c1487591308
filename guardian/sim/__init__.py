"""The simulator. It stands in for the car and its sensors, and speaks only topics and CAN."""
