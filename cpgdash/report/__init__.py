"""What leaves the dashboard: the report, the bundle and its replay, and the presentation."""
