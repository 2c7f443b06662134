"""From a whole array to a few thousand candidates."""
