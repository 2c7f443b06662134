"""The pages. Each is a module or package here with `layout(**address parts)` and, for callbacks, `register(app)`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    rule: str  # in Flask's notation
    module: str
    title: str
    icon: str | None = None  # a page with an icon is in the navigation bar, in this list's order
    under: str | None = None  # the rule of the entry that is marked while this page is open


PAGES = [
    Page("/", "home", "Datasets", icon="table"),
    Page("/datasets/<dataset_id>", "dataset", "Dataset", under="/"),
    Page("/datasets/<dataset_id>/new-run", "new_run", "New run", under="/"),
    Page("/runs", "runs", "Runs", icon="play"),
    Page("/runs/<run_id>", "run", "Run", under="/runs"),
    Page("/compare", "compare", "Compare", icon="compare"),
    Page("/panels", "gallery", "Gallery", icon="star"),
    Page("/score", "score", "Score", icon="target"),
    Page("/annotation", "annotation", "Annotation", icon="book"),
    Page("/storage", "storage", "Storage", icon="disk"),
]
