"""How accurate is a small panel? Real cohorts and simulated arrays, each through a whole run."""
