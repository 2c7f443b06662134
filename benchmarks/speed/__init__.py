"""Each piece of work timed beside its peer, in the same run."""
