"""Everything that can be settled, and refused, before a run is launched."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cpgdash import derived, filtering
from cpgdash.analysis.planning.decision import fitted_decision, needs_inner_folds
from cpgdash.analysis.planning.units import Unit, inner_units, plan_units
from cpgdash.annotation import Annotation, builtin
from cpgdash.cohort.confounding import BatchColumn, batch_columns, refuse_confounded
from cpgdash.cohort.covariates import read_covariates
from cpgdash.cohort.enrolment import enrol
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError, listed
from cpgdash.intake import Dataset
from cpgdash.models import MODELS
from cpgdash.selection import SELECTORS
from cpgdash.settings import Settings
from cpgdash.settings.choice import ModelsSettings, choice_name


@dataclass(frozen=True)
class Draft:
    dataset: Dataset
    annotation: Annotation
    settings: Settings  # as they will be used: fitted to what the study can support, as `notes` say
    study: Study
    units: list[Unit]
    notes: list[str]

    @cached_property
    def matrix(self) -> filtering.ScaledMatrix:
        """As the filter and the selector see it. Predictors see betas as imported, as they will on new samples."""
        study, correction = self.study, None
        if self.settings.filter.correct_chips and study.chips is not None:
            correction = filtering.fit_correction(
                self.dataset, study.controls, study.chips, replicates=study.replicates
            )
        choice = self.settings.selection
        return filtering.ScaledMatrix(self.dataset.betas, choice.scale, correction, choice.fitted_assay)

    @cached_property
    def masking(self) -> tuple[dict[str, NDArray], list[str]]:
        """The probes dropped before any test, by funnel label, and what to tell the user about them."""
        masks, notes = filtering.probe_masks(self.dataset.probes, self.settings.filter, self.annotation)
        return masks | self.ruled_out, notes + self._elsewhere[1]

    @cached_property
    def _elsewhere(self) -> tuple[dict[str, NDArray], list[str]]:
        return filtering.platform_masks(self.dataset.probes, self.settings.filter, self.annotation)

    @property
    def ruled_out(self) -> dict[str, NDArray]:
        """The masks that a stored preview lacks: CpGs that another platform does not have, and banned ones."""
        return self._elsewhere[0] | self.banned

    @property
    def banned(self) -> dict[str, NDArray]:
        """As a mask under its funnel label, if any CpG is banned."""
        if not self.settings.selection.banned:
            return {}
        mask = np.zeros(len(self.dataset.probes), bool)
        mask[self.rows_of(self.settings.selection.banned)] = True
        return {"Not banned": mask}

    @cached_property
    def batch_columns(self) -> list[BatchColumn]:
        return batch_columns(self.study, self.dataset.samples, self.settings.study.batch)

    def rows_of(self, probes: list[str]) -> NDArray[np.intp]:
        return self.dataset.probes.get_indexer(list(dict.fromkeys(probes))) if probes else np.empty(0, np.intp)

    @property
    def preview_samples(self) -> NDArray[np.intp]:
        """The samples that a preview of the filter may look at: none of a hold-out."""
        return self.units[0].training(self.study)


def with_covariates(study: Study, dataset: Dataset, settings: Settings, annotation: Annotation) -> Study:
    names = list(dict.fromkeys(settings.study.covariates))
    samples = derived.for_columns(dataset, annotation, names)
    return replace(study, covariates=read_covariates(study, samples, names, settings.study))


def _check_cpgs(dataset: Dataset, settings: Settings, study: Study) -> None:
    choice = settings.selection
    for key in ("pinned", "banned", "panel"):
        if absent := [probe for probe in getattr(choice, key) if probe not in dataset.probes]:
            raise InputError(
                f"The matrix has no CpG {listed(absent)}. Correct or remove them.", setting=f"selection.{key}"
            )
    for key, probes in (("pinned", choice.pinned), ("panel", choice.panel)):
        rows = dataset.rows(probes)[:, study.columns] if probes else []  # even an empty look-up indexes the array
        if empty := [probe for probe, row in zip(probes, rows, strict=True) if np.isnan(row).all()]:
            raise InputError(
                f"No sample in use has a value for {listed(empty)}. Remove them.", setting=f"selection.{key}"
            )
    if both := sorted(set(choice.banned) & {*choice.pinned, *choice.panel}):
        raise InputError(f"{listed(both)} cannot be both in the panel and banned.", setting="selection.banned")
    if 0 < choice.max_cpgs < len(set(choice.pinned)):
        raise InputError(
            f"{len(set(choice.pinned))} CpGs are pinned, but the panel may hold only {choice.max_cpgs}. Allow more.",
            setting="selection.max_cpgs",
        )


def _check_method(settings: Settings, study: Study) -> None:
    selector = SELECTORS[settings.selection.method]
    if not study.target.takes(selector):
        able = " or ".join(choice_name(name) for name, other in SELECTORS.items() if study.target.takes(other))
        raise InputError(
            f"{choice_name(selector.name)} needs classes, and '{study.target.name}' is {study.target.words.noun}. "
            f"Use {able}, or cut the number into classes (study.cuts).",
            setting="selection.method",
        )
    if selector.needs_cap and not settings.selection.max_cpgs:
        raise InputError(
            f"{choice_name(selector.name)} needs a largest panel size: give 1 or more.", setting="selection.max_cpgs"
        )
    settings.of(selector.name).check_cap(settings.selection.max_cpgs)


def _suitable_models(settings: ModelsSettings, study: Study) -> ModelsSettings:
    suitable = [name for name, model in MODELS.items() if study.target.takes(model)]
    primary = settings.primary or study.target.formula.name
    if primary not in suitable:
        kind = study.target.words.noun
        able = ", ".join(map(choice_name, suitable))
        raise InputError(f"{choice_name(primary)} cannot predict {kind}. Use one of {able}.", setting="models.primary")
    wanted = {*settings.compare, study.target.formula.name}
    others = [name for name in suitable if name in wanted and name != primary]
    return ModelsSettings(primary=primary, compare=[primary, *others])


def _fitted(settings: Settings, study: Study, notes: list[str]) -> Settings:
    filters, replaced = filtering.fit_to_design(settings.filter, study.design())
    notes += replaced
    if filters.correct_chips:
        notes.append(
            "The CpGs are chosen on values corrected for chips. Models are fitted and tested on uncorrected ones, as "
            "new samples come without the controls."
        )
    models, decision = _suitable_models(settings.models, study), fitted_decision(settings, study, notes)
    return settings.model_copy(update={"filter": filters, "models": models, "decision": decision})


def draft(
    dataset: Dataset, settings: Settings, *, annotation: Annotation | None = None, sealed: Collection[str] = ()
) -> Draft:
    """Check the settings against the dataset and lay out the run. A fault is an InputError that names its setting."""
    notes: list[str] = []
    annotation = annotation or builtin()
    return lay_out(dataset, settings, enrol(dataset, settings, sealed, notes, annotation), notes, annotation)


def lay_out(dataset: Dataset, settings: Settings, study: Study, notes: list[str], annotation: Annotation) -> Draft:
    """The rest of `draft`, for a study that is enrolled already. It adds to `notes`."""
    refuse_confounded(study, settings.study.batch)
    _check_cpgs(dataset, settings, study)
    if not settings.selection.panel:
        _check_method(settings, study)
    study = with_covariates(study, dataset, settings, annotation)
    units = plan_units(study, dataset.samples, settings.validation, notes)
    settings = _fitted(settings, study, notes)
    if needs_inner_folds(settings, study):
        units += inner_units(study, units, settings.validation.seed)
    drafted = Draft(dataset, annotation, settings, study, units, notes)
    notes += drafted.masking[1]
    return drafted
