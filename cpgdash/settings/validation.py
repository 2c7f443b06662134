"""How the accuracy figure is measured."""

from typing import Literal

from cpgdash.fields import Section, setting


class ValidationSettings(Section):
    scheme: Literal["cross_validation", "hold_out", "leave_one_out", "bootstrap"] = setting(
        "cross_validation",
        "Validation",
        "How samples are set aside for testing. The CpGs are chosen afresh without them each time.",
        labels={
            "cross_validation": "Repeated cross-validation",
            "hold_out": "One hold-out",
            "leave_one_out": "Leave one subject out",
            "bootstrap": ".632+ bootstrap",
        },
    )
    folds: int = setting(
        5, "Folds", "The samples are split into this many parts, and each is tested in turn.", ge=2, le=100
    )
    repeats: int = setting(
        5, "Repeats", "The split is redone this many times, so that one lucky split cannot flatter.", ge=1, le=100
    )
    hold_out_share: float = setting(
        0.25, "Share held out", "The share of each class that is kept for testing only.", ge=0.05, le=0.8
    )
    hold_out_column: str | None = setting(
        None,
        "Hold-out column",
        "A column that says which samples to hold out, in place of a random share.",
        column=True,
    )
    hold_out_value: str | None = setting(None, "Held-out value", "The value of that column which marks a test sample.")
    resamples: int = setting(200, "Resamples", "How many times the bootstrap redraws the subjects.", ge=10, le=2000)
    fold_columns: list[str] = setting(
        [],
        "Ready-made folds",
        "Columns with fold labels, one for each repeat, used in place of any scheme. The batch column gives "
        "leave-one-batch-out.",
        advanced=True,
        column=True,
    )
    permutations: int = setting(
        0,
        "Permutations",
        "Reruns on shuffled labels, to test the result against chance. At 0, the dashboard does up to 99 if that adds "
        "only seconds. You can also add them after the run.",
        advanced=True,
        ge=0,
        le=10_000,
    )
    training_leave_one_out: bool = setting(
        False,
        "Leave-one-out with the panel fixed",
        "A training diagnostic from Valavanis et al. It is optimistic, because the same samples chose the panel.",
        advanced=True,
    )
    seed: int = setting(
        0, "Seed", "The same seed gives the same splits and the same panel again.", advanced=True, ge=0, lt=2**32
    )

    def idle(self) -> set[str]:
        scheme = None if self.fold_columns else self.scheme
        in_use = {
            "scheme": scheme is not None,
            "folds": scheme == "cross_validation" or (bool(self.permutations) and scheme not in (None, "hold_out")),
            "repeats": scheme == "cross_validation",
            "hold_out_share": scheme == "hold_out" and not self.hold_out_column,
            "hold_out_column": scheme == "hold_out",
            "hold_out_value": scheme == "hold_out" and bool(self.hold_out_column),
            "resamples": scheme == "bootstrap",
        }
        return {field for field, used in in_use.items() if not used}
