"""The sinks of a run: speech, robots and recorded video."""
