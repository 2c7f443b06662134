"""DEAP's individuals, and the record of them that keeps a panel from being scored twice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from deap import base
from numpy.typing import NDArray

from cpgdash.selection.genetic.operators import EMPTY, Genomes, sizes


class PanelFitness(base.Fitness):
    """The higher score wins; between equal scores, the smaller panel."""

    weights = (1.0, -1.0)


@dataclass(slots=True)
class Individual:
    genome: bytes  # one row of `Genomes`
    fitness: PanelFitness


def genomes_of(population: list[Individual]) -> Genomes:
    joined = b"".join([individual.genome for individual in population])
    return np.frombuffer(joined, np.int32).reshape(len(population), -1)


class Census:
    """Every panel met so far. Pinned CpGs are in every panel and in no genome."""

    def __init__(self, score: Callable[[Genomes], NDArray], pinned: tuple[int, ...]) -> None:
        self.score, self.pinned = score, np.array(pinned, np.int32)
        self.met: dict[bytes, Individual] = {}

    def evaluate(self, genomes: Genomes) -> list[Individual]:
        """Each genome's individual. Those not met before are scored in one call."""
        keys = [genome.tobytes() for genome in genomes]
        new = {key: row for row, key in enumerate(keys) if key not in self.met}
        panels = np.hstack([np.tile(self.pinned, (len(new), 1)), genomes[list(new.values())]])
        for key, score, size in zip(new, self.score(panels).tolist(), sizes(panels).tolist(), strict=True):
            self.met[key] = Individual(key, PanelFitness((score, size)))
        return [self.met[key] for key in keys]

    def by_usefulness(self, individual: Individual) -> NDArray[np.intp]:
        """Its panel: the pinned CpGs, then the others by how much fitness is lost without each."""
        genome = genomes_of([individual])[0]
        cpgs = genome[genome != EMPTY]
        if len(cpgs) > 1:
            without = self.evaluate(np.sort(np.where(genome == cpgs[:, None], EMPTY, genome), axis=1))
            cpgs = cpgs[np.argsort([smaller.fitness.values[0] for smaller in without], kind="stable")]
        return np.concatenate([self.pinned, cpgs], dtype=np.intp)
