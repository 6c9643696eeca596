"""Playing and seeking in recorded sessions."""
