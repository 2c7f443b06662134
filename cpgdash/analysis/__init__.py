"""Plan a run as units, execute the missing ones, and gather the result."""
