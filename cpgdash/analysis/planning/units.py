"""A run as a list of units: who is held out in each, and the seed that each one works from."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import sheet
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation import splits
from cpgdash.settings.validation import ValidationSettings

FINAL = "final"
_MOST_BATCH_FOLDS = 10
_INNER_FOLDS = 4


@dataclass(frozen=True)
class Unit:
    """One panel to choose. `final` is the panel that is handed out; with a hold-out, it is also the one tested."""

    id: str
    kind: Literal["final", "fold", "batch", "inner", "permutation"]
    repeat: int = 1
    fold: str = "1"
    test: tuple[int, ...] = ()
    drawn: tuple[int, ...] = ()  # a bootstrap's training samples
    outer: str | None = None  # of an inner fold: the unit within whose training samples it lies
    withheld: tuple[int, ...] = ()  # of an inner fold: the samples that its outer unit does not train on

    @property
    def validates(self) -> bool:
        """Whether its held-out samples count towards the headline."""
        return bool(self.test) and self.kind in ("fold", "final")

    def training(self, study: Study) -> NDArray[np.intp]:
        """Unless they were drawn: every sample that is no relative of a held-out one."""
        if self.drawn:
            return np.array(self.drawn)
        return np.flatnonzero(~np.isin(study.families, study.families[[*self.test, *self.withheld]]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Unit":
        samples: dict[str, Any] = {key: tuple(stored.get(key, ())) for key in ("test", "drawn", "withheld")}
        return cls(**stored | samples)


def turns_left_out(subjects: int) -> int:
    """The refits of the training diagnostic. Of so many subjects, leaving out a twentieth tells as much as one does."""
    return subjects if subjects <= 200 else 20


def seed_for(seed: int, *names: object) -> np.random.SeedSequence:
    """A stream of its own for each named piece of work, the same on any thread or machine."""
    digest = hashlib.sha256("/".join(map(str, names)).encode()).digest()
    return np.random.SeedSequence([seed, int.from_bytes(digest[:16])])


def rng_for(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(seed, *names))


def _where(chosen: NDArray) -> tuple[int, ...]:
    return tuple(np.flatnonzero(chosen).tolist())


def _partition(labels: NDArray, repeat: int, kind: Literal["fold", "batch"] = "fold") -> list[Unit]:
    return [
        Unit(f"{kind}-{repeat}-{number}", kind, repeat, str(label), _where(labels == label))
        for number, label in enumerate(np.unique(labels), 1)
    ]


def fold_count(study: Study, wanted: int) -> int:
    """Fewer folds when a class has too few subjects to put one in each."""
    codes = study.target.class_codes(study.outcome)
    return max(2, min(wanted, *(len(np.unique(study.families[codes == code])) for code in set(codes))))


def cross_validation(study: Study, folds: int, repeat: int, rng: np.random.Generator) -> list[Unit]:
    labels = splits.stratified_folds(study.strata, study.families, folds, rng)
    return _partition(labels + 1, repeat)


def _given(study: Study, samples: pd.DataFrame, names: list[str]) -> list[Unit]:
    units = []
    for repeat, name in enumerate(names, 1):
        labels = sheet.column(samples, name, "validation.fold_columns")[study.ids].to_numpy(str)
        if len(set(labels)) < 2:
            raise InputError(
                f"'{name}' puts every sample in one fold; give two or more.", setting="validation.fold_columns"
            )
        units += _partition(labels, repeat)
    return units


def _hold_out(study: Study, samples: pd.DataFrame, settings: ValidationSettings) -> Unit:
    if settings.hold_out_column is None:
        rng = rng_for(settings.seed, "hold-out")
        held = splits.hold_out(study.strata, study.families, settings.hold_out_share, rng)
        setting, remedy = "validation.hold_out_share", "Hold out a larger share, or use cross-validation."
    else:
        cells = sheet.column(samples, settings.hold_out_column, "validation.hold_out_column")[study.ids]
        setting, remedy = "validation.hold_out_value", f"Pick the one of {listed(sorted(set(cells)))} that marks them."
        held = (cells == settings.hold_out_value).to_numpy()
    if not study.target.varies(study.outcome[held]):
        raise InputError(
            f"The hold-out has {counted(held.sum(), 'sample')}, too few to test on. {remedy}", setting=setting
        )
    return Unit(FINAL, "final", fold="hold-out", test=_where(held))


def _bootstraps(study: Study, settings: ValidationSettings) -> list[Unit]:
    units = []
    for repeat in range(1, settings.resamples + 1):
        rng = rng_for(settings.seed, "bootstrap", repeat)
        drawn = splits.bootstrap(study.strata, study.families, rng)
        if left_out := _where(~np.isin(np.arange(len(study)), drawn)):
            units.append(Unit(f"fold-{repeat}-1", "fold", repeat, "left out", left_out, tuple(drawn.tolist())))
    return units


def _validation(study: Study, samples: pd.DataFrame, settings: ValidationSettings, notes: list[str]) -> list[Unit]:
    if settings.fold_columns:
        return _given(study, samples, settings.fold_columns)
    if settings.scheme == "leave_one_out":
        return _partition(np.unique(study.families, return_inverse=True)[1] + 1, 1)
    if settings.scheme == "bootstrap":
        return _bootstraps(study, settings)
    folds = fold_count(study, settings.folds)
    if folds < settings.folds:
        notes.append(f"{folds} folds are used, not {settings.folds}: there are too few subjects to fill more.")
    repeats = range(1, settings.repeats + 1)
    return [unit for n in repeats for unit in cross_validation(study, folds, n, rng_for(settings.seed, "folds", n))]


def trainable(study: Study, unit: Unit) -> bool:
    outcome = study.outcome[unit.training(study)]
    return len(outcome) >= 4 and study.target.varies(outcome)


def _batch_folds(study: Study, seed: int) -> list[Unit]:
    """Leave one batch out; many small batches are left out in ten groups."""
    if study.batches is None or (study.batches == study.batches[0]).all():
        return []
    labels = study.batches
    if len(set(labels)) > _MOST_BATCH_FOLDS:
        rng = rng_for(seed, "batches")
        labels = splits.stratified_folds(study.strata, labels, _MOST_BATCH_FOLDS, rng)
    return [unit for unit in _partition(labels, 1, "batch") if trainable(study, unit)]


def _caveats(study: Study, tested: list[Unit], settings: ValidationSettings) -> Iterator[str]:
    """What a split that the user gave does to the figure."""
    trainings = [unit.training(study) for unit in tested]
    if any(len(training) + len(unit.test) < len(study) for unit, training in zip(tested, trainings, strict=True)):
        yield "Some subjects lie on both sides of the given split. While one is tested, none of their samples trains."
    if settings.hold_out_column and "hold_out_column" in settings.idle():
        yield (
            f"The hold-out column '{settings.hold_out_column}' is not used, so its samples train too. It needs the "
            "scheme One hold-out (validation.scheme=hold_out), without ready-made folds."
        )
    classes, own = study.target.classes, study.target.class_codes(study.outcome)
    seen = [set(own[training]) for training in trainings]
    called = {own[sample] for unit in tested for sample in unit.test}
    if unseen := [name for code, name in enumerate(classes) if any(code not in codes for codes in seen)]:
        yield f"Setting a fold aside leaves no sample of {listed(unseen)} to learn from, so all of them are miscalled."
    if untested := [name for code, name in enumerate(classes) if called and code not in called]:
        yield f"No sample of {listed(untested)} is held out, so the figure covers the other classes only."


def plan_units(study: Study, samples: pd.DataFrame, settings: ValidationSettings, notes: list[str]) -> list[Unit]:
    """Every unit but the permutations, the final panel first."""
    if settings.scheme == "hold_out" and not settings.fold_columns:
        units = [_hold_out(study, samples, settings)]
    else:
        units = [Unit(FINAL, "final"), *_validation(study, samples, settings, notes)]
    for unit in units:
        if not trainable(study, unit):
            raise InputError(
                f"Too few samples: setting aside fold '{unit.fold}' and its subjects leaves fewer than 4 samples, or "
                "one class only, to learn from. Use other folds, or more samples.",
                setting="validation.fold_columns" if settings.fold_columns else "validation.scheme",
            )
    notes += _caveats(study, [unit for unit in units if unit.test and not unit.drawn], settings)
    return units + _batch_folds(study, settings.seed)


def inner_units(study: Study, units: list[Unit], seed: int) -> list[Unit]:
    """Cross-validation within the training samples of each tested unit, for its calibration and its threshold."""
    found = []
    for unit in (unit for unit in units if unit.validates):
        own = np.unique(unit.training(study))
        within, withheld = study.subset(own), _where(~np.isin(np.arange(len(study)), own))
        for fold in cross_validation(within, fold_count(within, _INNER_FOLDS), 1, rng_for(seed, unit.id, "inner")):
            test = tuple(own[list(fold.test)].tolist())
            found.append(Unit(f"{unit.id}-inner-{fold.fold}", "inner", 1, fold.fold, test, (), unit.id, withheld))
    return [unit for unit in found if trainable(study, unit)]


def permutation_units(count: int) -> list[Unit]:
    """Permutation 0 keeps the real labels: it is the score that the shuffled ones are compared with."""
    return [Unit(f"permutation-{number}", "permutation", number) for number in range(count + 1)] if count else []
