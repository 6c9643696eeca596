"""Reachy Mini, through the REST API of its daemon."""
