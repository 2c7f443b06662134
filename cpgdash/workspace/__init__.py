"""What is on disk: datasets, runs, saved panels and accounts."""

from cpgdash.workspace.access import Access
from cpgdash.workspace.accounts import LOCAL_USER, User
from cpgdash.workspace.additions import Addition
from cpgdash.workspace.config import Config, load_config
from cpgdash.workspace.datasets import StoredDataset
from cpgdash.workspace.demos import DEMOS
from cpgdash.workspace.gallery import SavedPanel, public_page
from cpgdash.workspace.home import Workspace
from cpgdash.workspace.items import Item, NotAllowed
from cpgdash.workspace.runs import StoredRun
from cpgdash.workspace.uploads import safe_name
from cpgdash.workspace.work import Status, Work

__all__ = [
    "DEMOS",
    "LOCAL_USER",
    "Access",
    "Addition",
    "Config",
    "Item",
    "NotAllowed",
    "SavedPanel",
    "Status",
    "StoredDataset",
    "StoredRun",
    "User",
    "Work",
    "Workspace",
    "load_config",
    "public_page",
    "safe_name",
]
