"""The Personality tab."""
