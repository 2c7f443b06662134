"""The genetic selector of Valavanis et al. (2015): breed panels for how well nearest neighbours classify on them."""

from cpgdash.selection.base import Problem, Selection, Selector
from cpgdash.selection.genetic.settings import GeneticSettings
from cpgdash.training import Context


def select(problem: Problem, settings: GeneticSettings, context: Context) -> Selection:
    from cpgdash.selection.genetic.evolution import evolve

    return evolve(problem, settings, context)


SELECTOR = Selector(
    "genetic",
    "Genetic algorithm",
    "Breeds a population of panels, generation by generation, for how well they tell the classes apart.",
    select,
    GeneticSettings,
    needs_cap=True,
)
