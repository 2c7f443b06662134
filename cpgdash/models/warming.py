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

    A process compiles one kernel at a time, so another takes the forest's, which is as long as the rest together,
    those that `also` calls included.
    If it fails, the forest is compiled on first use.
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
            try_out("knn1")
            try_out("neural_net")
            other.wait()
        finally:
            other.terminate()


if __name__ == "__main__":
    try_out("random_forest")
