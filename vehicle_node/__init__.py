"""The car: CAN, who is in control, tracking control and the safety gate."""
