"""Training the neural net for all its epochs, beside scikit-learn's with the same layer and one sample a step."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.speed.genetic import study
from benchmarks.speed.rows import Row, seconds
from cpgdash.models import MODELS
from cpgdash.models.neural_net import NeuralNetSettings
from cpgdash.training import Context


def measure(quick: bool) -> list[Row]:
    training = study().columns(np.arange(20))
    settings = NeuralNetSettings(epochs=50 if quick else 1000, stop_error=0)
    context = Context(np.random.default_rng(0), explain=True)
    peer = MLPClassifier(
        MODELS["neural_net"].fit(training, settings, context).diagnostics["hidden_units"],
        activation="logistic",
        solver="sgd",
        batch_size=1,
        learning_rate_init=settings.learning_rate,
        momentum=settings.momentum,
        nesterovs_momentum=False,
        max_iter=settings.epochs,
        n_iter_no_change=settings.epochs,
        random_state=0,
    )
    ours = seconds(lambda: MODELS["neural_net"].fit(training, settings, context), repeats=5)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        theirs = seconds(lambda: peer.fit(training.values, training.outcome))
    work = f"Neural net, 192 x 20, {settings.epochs:,} epochs"
    return [Row(work, ours, 200, "scikit-learn `MLPClassifier(batch_size=1)`", theirs)]
