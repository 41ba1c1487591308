"""The live graph under the full rig: from each sensor message to the CAN bus."""
