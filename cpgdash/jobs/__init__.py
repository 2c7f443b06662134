"""Launching, queueing, cancelling and resuming."""
