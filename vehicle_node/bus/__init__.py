"""Named quantities to and from CAN frames, as a vehicle file maps them."""
