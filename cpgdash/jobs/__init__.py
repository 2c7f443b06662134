"""Launching, queueing, cancelling and resuming imports and runs."""

from cpgdash.jobs.dispatcher import LAUNCH, Dispatcher

__all__ = ["LAUNCH", "Dispatcher"]
