"""`anticipate`, `duet`, `analyze` and `reproduce`."""
