"""Measures the actuators with small steps, and keeps what was found."""
