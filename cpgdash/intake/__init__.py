"""Users' files to a Dataset."""
