"""Studies: a protocol of blocks, and each participant's way through it. Nothing here shows anything."""
