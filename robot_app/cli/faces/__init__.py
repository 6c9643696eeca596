"""`calibrate` and `evaluate`."""
