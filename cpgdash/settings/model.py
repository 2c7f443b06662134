"""Every stage's settings, composed into the one model behind the form, the command line and a run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import tomli_w
from pydantic import create_model

from cpgdash.fields import Section
from cpgdash.filtering import FilterSettings
from cpgdash.models import MODELS
from cpgdash.selection import SELECTORS
from cpgdash.settings.choice import ModelsSettings, SelectionSettings
from cpgdash.settings.decision import DecisionSettings
from cpgdash.settings.study import StudySettings
from cpgdash.settings.validation import ValidationSettings

# How runs were made before these settings of the selection existed.
_BEFORE = {"allow_for_error": False, "alike_in_batches": False, "stop_early": False}


class _Stages(Section):
    study: StudySettings = StudySettings()
    filter: FilterSettings = FilterSettings()
    selection: SelectionSettings = SelectionSettings()
    models: ModelsSettings = ModelsSettings()
    decision: DecisionSettings = DecisionSettings()
    validation: ValidationSettings = ValidationSettings()

    @classmethod
    def stored(cls, document: Mapping[str, Any]) -> Self:
        """A stored run's settings. Those that its release lacked get the value that does what that release did."""
        return cls.model_validate({**document, "selection": _BEFORE | document["selection"]})

    def resuming(self, document: Mapping[str, Any]) -> Self:
        """For taking up a stored run: where a default has changed since and nothing was asked, the run's own value."""
        own = document["selection"]
        if _BEFORE.keys() <= own.keys():
            return self
        then = _BEFORE | {"scale": own["scale"]}
        unasked = {key: value for key, value in then.items() if key not in self.selection.model_fields_set}
        return self.model_copy(update={"selection": self.selection.model_copy(update=unasked)})

    def with_permutations(self, count: int) -> Self:
        return self.model_copy(update={"validation": self.validation.model_copy(update={"permutations": count})})

    def of(self, name: str) -> Any:
        """The section of a selector or a model; None if it has no settings."""
        return getattr(self, name, None)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_none=True))

    def flat(self) -> dict[str, Any]:
        """Every value, under its dotted name."""
        sections = self.model_dump(mode="json")
        return {f"{section}.{key}": value for section, values in sections.items() for key, value in values.items()}


if TYPE_CHECKING:
    Settings = _Stages
else:
    _METHODS = {name: method.settings for name, method in (SELECTORS | MODELS).items() if method.settings}
    Settings = create_model(
        "Settings", __base__=_Stages, **{name: (section, section()) for name, section in _METHODS.items()}
    )

SECTIONS: dict[str, type[Section]] = {name: type(field.default) for name, field in Settings.model_fields.items()}
