"""After installing, compile the models' kernels on two cores while the data are read."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from cpgdash._compiled.kernels import is_cached
from cpgdash.models import MODELS
from cpgdash.models.forest.trees import grow_batch
from cpgdash.training import Context, Training

WAITING = "Compiling for this computer (only once)"


def try_out(name: str, *, cpgs: int = 4) -> None:
    """Fit a model on four samples, which compiles its kernels."""
    model, training = (
        MODELS[name],
        Training.unnamed(np.eye(4, cpgs, dtype=np.float32), np.arange(4) % 2, np.arange(4), 2),
    )
    model.fit(training, model.settings and model.settings(), Context(np.random.default_rng(0))).predict(training.values)


@contextmanager
def compiling_meanwhile(tell: Callable[[str], object], also: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Leave the block with the models compiled. `tell` hears what the wait is for, if there is one.

    A process compiles one kernel at a time, so another takes those of most models. They take as long as the rest, with
    those that `also` calls. If it fails, they are compiled on first use.
    """
    if is_cached(grow_batch):
        yield
        return
    tell(WAITING)
    command = [sys.executable, "-P", "-m", __name__]  # -P: nothing is imported from the user's folder
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as other:
        try:
            yield
            tell(WAITING)
            also()
            try_out("logistic")
            other.wait()
        finally:
            other.terminate()


if __name__ == "__main__":
    for model in ("random_forest", "knn1", "neural_net"):
        try_out(model)
