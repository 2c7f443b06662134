"""One decision tree, scikit-learn's, with the limits that RapidMiner gave the paper's."""

import numpy as np
from numpy.typing import NDArray

from cpgdash.fields import Section, setting
from cpgdash.models.base import Fitted, Model
from cpgdash.training import Context, Training


class TreeSettings(Section):
    min_leaf: int = setting(2, "Smallest leaf", "The fewest samples that a branch may end in.", advanced=True, ge=1)
    max_depth: int = setting(
        20, "Greatest depth", "The most questions that the tree may ask of a sample.", advanced=True, ge=1, le=1000
    )


def _fit(training: Training, settings: TreeSettings, context: Context) -> Fitted:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        min_samples_leaf=settings.min_leaf, max_depth=settings.max_depth, random_state=int(context.rng.integers(2**32))
    ).fit(training.values, training.outcome)

    def predict(values: NDArray) -> NDArray:
        probabilities = np.zeros((len(values), training.n_classes))
        probabilities[:, tree.classes_] = tree.predict_proba(values)
        return probabilities

    return Fitted(predict)


MODELS = [Model("tree", "Decision tree", _fit, TreeSettings)]
