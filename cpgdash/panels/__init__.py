"""The frozen panel, and what a lab does with it."""
