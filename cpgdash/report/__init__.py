"""A run as files to hand on."""
