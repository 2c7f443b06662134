"""The difference between two procedures that were tested on the same folds."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from cpgdash.evaluation.intervals import balanced_count
from cpgdash.evaluation.metrics import HeldOut


def difference_reach(held: HeldOut, one: NDArray, other: NDArray) -> float:
    """Half the width of the 95% interval for the difference in headline score between two sets of held-out calls.

    The subjects are the independent units. Repeats test the same people again, so the variance is that of one repeat,
    averaged: more of them steady it but do not shrink it. For classes, one disagreement each way is added, so that
    agreeing on a few subjects is not taken for agreeing on all.
    """
    truth, subjects = held.outcome[held.rows], held.subject_count()
    gaps = held.call_loss(truth, one) - held.call_loss(truth, other)
    weights = np.zeros(len(held.outcome))
    weights[held.samples] = held.balance
    centred = gaps - held.balance @ held.per_sample(gaps)
    # A subject's samples are held out together, so their nth predictions belong to one test of that subject.
    order = np.argsort(held.rows, kind="stable")
    turn = np.empty(len(order), np.intp)
    turn[order] = np.arange(len(order)) - np.searchsorted(held.rows[order], held.rows[order])
    tests = np.unique([held.subjects[held.rows], turn], axis=1, return_inverse=True)[1].ravel()
    totals = np.bincount(tests, weights[held.rows] * centred * np.sqrt(held.row_weights))
    variance = np.sum(totals**2) * subjects / max(1, subjects - 1)
    if held.n_classes:
        count = min(subjects, balanced_count(held.class_subjects[held.class_subjects > 0]))
        variance += 2 / (count + 2) ** 2
    return float(stdtrit(max(1, subjects - 1), 0.975) * np.sqrt(variance))
