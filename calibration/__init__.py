"""A person's profile, and accuracy on labelled lists."""
