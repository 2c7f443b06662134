"""Training the neural net for all its epochs, beside scikit-learn's with the same layer and one sample a step."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from benchmarks.speed.genetic import study
from benchmarks.speed.models import peer_net
from benchmarks.speed.rows import Row, seconds
from cpgdash.models import MODELS
from cpgdash.models.neural_net import NeuralNetSettings
from cpgdash.training import Context


def measure(quick: bool) -> list[Row]:
    training = study().columns(np.arange(20))
    settings = NeuralNetSettings(epochs=50 if quick else 1000, stop_error=0)
    context, peer = Context(np.random.default_rng(0)), peer_net(training, settings.epochs)
    ours = seconds(lambda: MODELS["neural_net"].fit(training, settings, context), repeats=5)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        theirs = seconds(lambda: peer.fit(training.values, training.outcome))
    work = f"Neural net, 192 x 20, {settings.epochs:,} epochs"
    return [Row(work, ours, 200, "scikit-learn `MLPClassifier(batch_size=1)`", theirs)]
