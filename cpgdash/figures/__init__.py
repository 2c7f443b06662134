"""Results to plotly figures, as pure functions."""
