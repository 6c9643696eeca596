"""The three panels: what the robot sees, feels and expects."""
