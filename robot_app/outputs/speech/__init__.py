"""What the robot says, and the voice that says it."""
