"""From candidates to a panel."""
