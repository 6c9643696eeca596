"""One controller for each area of the window. Each connects its widgets to the sessions and files."""
