"""Finished runs for the figure tests, each made once."""

from functools import cache

import numpy as np

from cpgdash.figures.catalogue import exhibits
from tests.studies import changed, dataset_of, made, quick_run

CLASSES = ["../x", "<img src=x>", "=1+1"]
SMALL = {"selection.max_cpgs": 4, "validation.folds": 3, "random_forest.trees": 30}


@cache
def study():
    labels = CLASSES * 16
    return made(labels, cpgs=60, effect=2, slide=np.arange(48) // 12, sex=["f", "m"] * 24)


@cache
def genetic():
    settings = {
        "selection.method": "genetic",
        "genetic.generations": 5,
        "study.batch": "slide",
        "models.compare": ["knn6", "neural_net", "random_forest"],
        "validation.training_leave_one_out": True,
        "neural_net.epochs": 20,
    }
    return quick_run(study(), SMALL | settings)


@cache
def bootstrapped():
    settings = {"validation.scheme": "bootstrap", "validation.resamples": 10, "validation.permutations": 5}
    return quick_run(study(), SMALL | settings)


@cache
def numeric():
    betas = np.random.default_rng(1).random((30, 45))
    settings = {"selection.method": "forest", "forest.first_trees": 100, "forest.trees": 100}
    settings |= {"models.compare": ["random_forest"], "validation.training_leave_one_out": True}
    dataset = changed(dataset_of(betas), label=(20 + 60 * betas[0]).round(1), slide=np.arange(45) % 3)
    return quick_run(dataset, SMALL | settings)


def drawn(result, **options):
    return {exhibit.name: exhibit for exhibit in exhibits(result, **options)}
