"""An outcome that is one of several classes, such as a diagnosis."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import sheet
from cpgdash.charts.exhibit import Exhibit
from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation.association import indicators
from cpgdash.evaluation.formats import PERCENT
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric
from cpgdash.outcomes.base import (
    Evaluation,
    Formula,
    Matched,
    Method,
    Observed,
    Outcome,
    OutcomeOptions,
    Predictions,
    Scores,
    Suspect,
    Wording,
)
from cpgdash.outcomes.class_scores import BalancedAccuracy, ClassScores, class_scores, surprising
from cpgdash.outcomes.events import observed_times
from cpgdash.outcomes.numbers import as_numbers, refuse_implausible

MOST_CLASSES = 100
FEWEST_PER_CLASS = 3
NOISY_PAIRS, MOST_PAIRS_A_SAMPLE = 500, 4
ABSENT = -1e30  # the intercept of a class without training samples: its probability is 0, and JSON can hold it
_NEARLY_ALWAYS = 0.8


@lru_cache(maxsize=8)
def _standard_normals(bits: int) -> NDArray[np.float32]:
    """The first 2**bits numbers of one fixed stream."""
    return np.random.default_rng(0).standard_normal(1 << bits).astype(np.float32)


def _cut(cells: pd.Series, options: OutcomeOptions) -> tuple[list[str], NDArray]:
    edges, unit = sorted(set(options.cuts)), " CpGs changed" * bool(options.time_points)
    between = [f"{low:g} to under {high:g}{unit}" for low, high in pairwise(edges)]
    names = [f"under {edges[0]:g}{unit}", *between, f"{edges[-1]:g} or more{unit}"]
    return names, np.searchsorted(edges, as_numbers(cells, "study.cuts"), side="right")


def _uncensored(name: str, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]) -> pd.Series:
    """The times whose class is known: that of an event, or of a follow-up that reached the last cut."""
    (ids, times), last = observed_times(name, samples, options, notes), max(options.cuts)
    known = times["event"] | (times["time"] >= last)
    if not known.all():
        notes.append(f"Left out, censored before {last:g}, so that their class is unknown: {listed(ids[~known])}.")
    return pd.Series(times["time"][known].astype(str), ids[known], name=name)


def _labelled(cells: pd.Series, options: OutcomeOptions) -> tuple[list[str], NDArray]:
    merged = {old: new for new, olds in options.merge.items() for old in olds}
    if len(merged) < len(list(chain(*options.merge.values()))):
        raise InputError("A class can be merged into one other class only.", setting="study.merge")
    cells = cells.map(lambda name: merged.get(name, name))
    distinct = cells.drop_duplicates()
    text = np.isnan(sheet.numbers(distinct))
    if options.kind == "auto" and (~text).sum() > max(10, text.sum()):
        as_numbers(cells, "study.target")
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"'{cells.name}' has {len(distinct):,} different values, such as {listed(distinct, most=3)}; an outcome "
            f"can have up to {MOST_CLASSES} classes. Pick the column that holds the diagnosis or group.",
            setting="study.target",
        )
    names = sorted(distinct, key=str.casefold if text.any() else float)
    return names, pd.Index(names).get_indexer(cells)


def _precision(precision: float | None, prevalence: float) -> str:
    if precision is None:
        return "never called"
    return f"{PERCENT.figure(precision)} at a prevalence of {100 * prevalence:.2g}%"


class Classes(Outcome):
    """Its values are codes: each sample's place in `classes`."""

    kind, label = "classes", "Classes"
    formula = Formula("logistic", "logistic regression")
    scores_type = ClassScores
    dtype = np.dtype(np.intp)
    words = Wording(
        noun="classes",
        model="classifier",
        by_model="Accuracy by classifier",
        table_note="Plain accuracy counts every sample alike, so large classes weigh more.",
        stratum="class",
        level_group="class",
        effect_axis="Difference in mean beta",
        substitute_cost="added error, in points",
    )

    @classmethod
    def claims(cls, cells: pd.Series, options: OutcomeOptions) -> bool:
        return True

    @classmethod
    def read(cls, cells: pd.Series, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]) -> Observed:
        if options.cuts and options.event:
            cells = _uncensored(str(cells.name), samples, options, notes)
        refuse_implausible(cells, as_number=False, allow_extremes=options.allow_extremes)
        names, codes = (_cut if options.cuts else _labelled)(cells, options)
        return Observed(cls(str(cells.name), tuple(names)), codes, cells.index)

    def learnable(self, observed: Observed, groups: NDArray, why_few: str, notes: list[str]) -> Observed:
        """Without the classes that are too small to be both learned and tested."""
        sizes = pd.Series(groups).groupby(observed.values).nunique()
        kept, rare = sizes.index[sizes >= FEWEST_PER_CLASS], sizes.index[sizes < FEWEST_PER_CLASS]
        if len(sizes) < 2:
            raise InputError(
                f"All {counted(len(groups), 'sample')} in use are '{self.classes[sizes.index[0]]}' in '{self.name}': "
                "one class only. A panel tells two or more apart: pick another outcome, or use more samples.",
                setting="study.target",
            )
        if len(kept) < 2:
            described = ", ".join(f"'{self.classes[code]}' has {sizes[code]}" for code in sizes.index[:12])
            raise InputError(
                f"Too few samples: two classes of '{self.name}' need at least {FEWEST_PER_CLASS} subjects each, "
                f"but {described}.{why_few} Merge classes, or add samples.",
                setting="study.target",
            )
        common = np.isin(observed.values, kept)
        if len(rare):
            names = listed((self.classes[code] for code in rare), most=20)
            joined = bool(np.count_nonzero(~common) > sizes[rare].sum())
            notes.append(f"Classes left out, with fewer than {FEWEST_PER_CLASS} subjects: {names}.{why_few * joined}")
        target = type(self)(self.name, tuple(self.classes[code] for code in kept))
        return Observed(target, np.searchsorted(kept, observed.values[common]), observed.ids[common])

    def _codes_of(self, labels: Iterable[str]) -> NDArray[np.intp]:
        """Each label's class, whatever its letter case; -1 if it is none of them."""
        folded = {name.strip().casefold(): code for code, name in enumerate(self.classes)}
        exact = {name: code for code, name in enumerate(self.classes)}
        return np.array([exact.get(label, folded.get(label.strip().casefold(), -1)) for label in labels], np.intp)

    def match(self, samples: pd.DataFrame, column: str) -> Matched:
        codes = self._codes_of(samples[column])
        if (codes < 0).all():
            raise InputError(
                f"'{column}' holds none of the panel's classes ({listed(self.classes)}). "
                "Pick the column that does, or match its labels to these classes."
            )
        return Matched(codes, codes >= 0)

    def unmatched(self, labels: pd.Series) -> pd.Series:
        return labels[self._codes_of(labels) < 0]

    def strata(self, values: NDArray) -> NDArray[np.intp]:
        return values

    def class_codes(self, values: NDArray) -> NDArray[np.intp]:
        return values

    def response(self, values: NDArray, baseline: NDArray | None = None) -> tuple[Outcome, NDArray]:
        return self, values

    def terms(self, values: NDArray) -> NDArray:
        return indicators(values)

    def filter_test(self, asked: str) -> str:
        return "moderated_t" if asked == "correlation" else asked

    @classmethod
    def takes(cls, method: Method) -> bool:
        return method.classes or method.name == cls.formula.name

    def fit_formula(self, standardised: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
        """Logistic regression with C = 1, in which every class weighs the same."""
        from cpgdash.outcomes.logistic import fit_softmax  # it loads numba, which reading a result does not need

        present = np.bincount(values, minlength=len(self.classes)) > 0
        coefficients = np.zeros((len(self.classes), standardised.shape[1] + 1))
        coefficients[:, -1] = ABSENT
        coefficients[present] = fit_softmax(standardised, (present.cumsum() - 1)[values])
        return coefficients[:, :-1].T, coefficients[:, -1]

    def fit_formula_for_assay(
        self, standardised: NDArray, values: NDArray, variances: NDArray
    ) -> tuple[NDArray, NDArray]:
        """On noisy copies of the samples, in mirrored pairs, so that error counts most where classes lie close.

        The noise is always the same, and has twice the variance: so mild an error would hardly move the fit. It does
        some of the penalty's work, which is therefore halved.
        """
        pairs = int(np.clip(NOISY_PAIRS // len(values), 1, MOST_PAIRS_A_SAMPLE))
        count, centres = pairs * standardised.size, (standardised / np.sqrt(pairs)).astype(np.float32)
        noise = _standard_normals(count.bit_length())[:count].reshape(pairs, *centres.shape)
        noise = noise * np.sqrt(2 / pairs * variances, dtype=np.float32, order="C")
        copies = np.concatenate([centres + noise, centres - noise]).reshape(-1, centres.shape[1])
        weights, intercepts = self.fit_formula(copies, np.tile(values, 2 * pairs))
        return weights / np.sqrt(pairs), intercepts

    @property
    def outputs(self) -> list[str]:
        return [f"score[{name}]" for name in self.classes]

    @property
    def formula_ending(self) -> list[str]:
        return ["probability[class] = exp(score[class]) / sum of exp(score); the call is the most probable class"]

    def link(self, linear: NDArray) -> NDArray:
        shares = np.exp(linear - linear.max(axis=1, keepdims=True))
        return shares / shares.sum(axis=1, keepdims=True)

    def call(self, scores: NDArray) -> NDArray:
        return scores.argmax(axis=-1)

    def call_columns(self, scores: NDArray, called: NDArray[np.bool_]) -> dict[str, NDArray]:
        shown = np.where(called[:, None], scores, np.nan)
        probabilities = {f"probability_{name}": shown[:, code] for code, name in enumerate(self.classes)}
        return {"predicted": np.where(called, np.take(self.classes, self.call(scores)), ""), **probabilities}

    @property
    def metric(self) -> Metric:
        return BalancedAccuracy()

    def assess(self, held: HeldOut, scores: NDArray, *, refitted: NDArray | None = None) -> Scores:
        return class_scores(held, scores, self.call(scores), refitted)

    def suspects(self, formula: Predictions, predicted: NDArray) -> list[Suspect]:
        """The samples that are nearly always miscalled, where that is a surprise."""
        held, found = formula.held, []
        wrong = BalancedAccuracy().losses(held, predicted)
        doubted = surprising(held, formula.scores) & (wrong >= _NEARLY_ALWAYS - 1e-9) & (held.times[held.samples] >= 3)
        for sample, share in zip(held.samples[doubted], wrong[doubted].round(3), strict=True):
            label, called = self.shown(
                np.array([held.outcome[sample], np.bincount(predicted[held.rows == sample]).argmax()])
            )
            found.append(Suspect(sample=formula.ids[sample], label=label, called=called, wrong=share))
        return sorted(found, key=lambda suspect: -suspect.wrong)

    def shown(self, values: NDArray) -> NDArray:
        return np.array(self.classes, dtype=object)[values]

    def described(self, values: NDArray) -> str:
        sizes = "; ".join(f"{name}, n = {size:,}" for name, size in self.distribution(values).items())
        return f"'{self.name}' ({sizes})"

    def distribution(self, values: NDArray) -> dict[str, int]:
        return dict(zip(self.classes, np.bincount(values, minlength=len(self.classes)).tolist(), strict=True))

    @property
    def in_brief(self) -> str:
        return f", in {counted(len(self.classes), 'class')}"

    def level_groups(self, values: NDArray) -> tuple[Sequence[str], NDArray[np.intp]]:
        return self.classes, values

    def level_columns(self, betas: pd.DataFrame, values: NDArray) -> dict[str, pd.Series]:
        return {f"Beta in {name}": betas[values == code].mean() for code, name in enumerate(self.classes)}

    def direction(self, means: pd.Series) -> str:
        if len(means) == 2:
            return f"higher in {means.idxmax()} than in {means.idxmin()}"
        return f"highest in {means.idxmax()}, lowest in {means.idxmin()}"

    def sensitivities(self, scores: ClassScores) -> dict[str, Interval]:
        return {name: own.sensitivity for name, own in zip(self.classes, scores.classes, strict=True) if own}

    def detail_table(self, scores: ClassScores) -> pd.DataFrame | None:
        sizes = np.sum(scores.confusion, axis=1)
        rows = [
            {
                "Class": name,
                "Sensitivity": PERCENT.text(own.sensitivity),
                "Specificity": PERCENT.text(own.specificity),
                "Precision": _precision(own.precision, share),
                "Area under ROC": f"{own.roc.auc:.3f}",
            }
            if own
            else {"Class": name, "Sensitivity": "not tested"}
            for name, own, share in zip(self.classes, scores.classes, sizes / sizes.sum(), strict=True)
        ]
        return pd.DataFrame(rows).fillna("")

    def exhibits(self, evaluation: Evaluation) -> Iterator[Exhibit]:
        from cpgdash.charts.confusion import confusion
        from cpgdash.charts.labels import crowded
        from cpgdash.charts.performance import roc_curves, sensitivity_bars

        models: Mapping[str, ClassScores] = evaluation.models
        scores, colours, long_legend = models[evaluation.model], evaluation.colours, crowded(self.classes)
        bars = {each.label: [own.sensitivity if own else None for own in each.classes] for each in models.values()}
        primary = models[evaluation.primary].label
        wide = long_legend or len(self.classes) * len(models) > 30
        yield Exhibit(
            "sensitivity",
            "Sensitivity by class",
            "The share of each class's samples that a classifier calls correctly, with 95% intervals. A class that is "
            "often missed shows here, even when the overall figure is high.",
            lambda: sensitivity_bars(bars, colours, evaluation.chance),
            wide=wide,
            overall=True,
            draw_slide=(lambda: sensitivity_bars({primary: bars[primary]}, colours, evaluation.chance))
            if wide
            else None,
        )
        yield Exhibit(
            "confusion",
            "Confusion matrix",
            f"{scores.label}: what each class's samples were called, averaged over repeats. Right calls lie on the "
            "diagonal.",
            lambda: confusion(scores.confusion, self.classes),
            wide=long_legend,
        )
        yield Exhibit(
            "roc",
            "ROC curves",
            f"{scores.label}: each class against the rest. In brackets, the area under the curve: 1 is perfect, 0.5 "
            "is chance.",
            lambda: roc_curves([own.roc if own else None for own in scores.classes], colours),
            wide=long_legend,
        )

    def validation_exhibits(self, name: str, scores: ClassScores, check: str) -> Iterator[Exhibit]:
        from cpgdash.charts.confusion import confusion
        from cpgdash.charts.labels import crowded

        yield Exhibit(
            f"{check}_calls",
            "The calls",
            f"{name}: what the samples of each class were called.",
            lambda: confusion(scores.confusion, self.classes),
            wide=crowded(self.classes),
            check=check,
        )

    def size_exhibit(self, values: NDArray, subjects: Mapping[str, int], colours: Mapping[str, str]) -> Exhibit:
        from cpgdash.charts.bars import plain_bars

        own = [colours[name] for name in subjects]
        return Exhibit(
            "samples",
            "Subjects per class",
            "The smallest classes set the interval's width.",
            lambda: plain_bars(list(subjects), list(subjects.values()), title="Subjects tested", colours=own),
        )


KIND = Classes
