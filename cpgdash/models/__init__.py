"""The classifiers and regressors that score a panel."""

from importlib import import_module

from cpgdash.models.base import Model

# Each has `MODELS`. The first model that suits an outcome is its default.
_MODULES = (
    "linear",
    "knn",
    "tree",
    "neural_net",
    "forest",
)
MODELS: dict[str, Model] = {
    model.name: model for module in _MODULES for model in import_module(f"{__name__}.{module}").MODELS
}
