"""The scripts that rebuild `data/` from public packages."""
