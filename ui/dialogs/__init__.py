"""The windows that open over the console."""
