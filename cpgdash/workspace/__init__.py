"""What is on disk: datasets, runs and accounts."""
