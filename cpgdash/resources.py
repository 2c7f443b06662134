"""Where the shipped assets, data and manual are: inside the installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
DATA = _ROOT / "data"
DOCS = _ROOT / "docs"
CHANGELOG = _ROOT / "CHANGELOG.md"
