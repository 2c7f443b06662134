"""The classifiers and regressors that score a panel."""

from cpgdash.models import forest, knn, linear, neural_net, tree
from cpgdash.models.base import Model

MODELS: dict[str, Model] = {
    model.name: model
    for model in (
        linear.LOGISTIC,
        linear.RIDGE,
        *knn.MODELS,
        tree.MODEL,
        neural_net.MODEL,
        forest.MODEL,
    )
}
