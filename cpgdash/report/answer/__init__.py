"""A result in plain sentences. The results page, the report and the slides all show this one answer."""

from pydantic import BaseModel

from cpgdash.report.answer import statements
from cpgdash.report.answer.doubts import Doubt, doubts, untested
from cpgdash.report.answer.evidence import Evidence
from cpgdash.report.answer.next_step import NextStep, next_step

__all__ = ["NO_DOUBT", "Answer", "Doubt", "Evidence", "NextStep", "answer"]

_LINE, _LINES = 70, 12  # letters, and lines
NO_DOUBT = "No check raised a doubt."


class Answer(BaseModel, frozen=True):
    statements: dict[str, str]  # by heading
    doubts: list[Doubt]
    otherwise: str  # under the doubts: that there are none, and what has not been tested
    next_step: NextStep

    @property
    def is_long(self) -> bool:
        """Whether it needs smaller type to fit on one screen. A doubt takes at least a line."""
        lines = (max(_LINE, len(doubt.text)) for doubt in self.doubts)
        return sum(map(len, self.statements.values())) + sum(lines) > _LINES * _LINE


def answer(evidence: Evidence) -> Answer:
    found = doubts(evidence)
    return Answer(
        statements={
            "How good": " ".join(statements.how_good(evidence)),
            "Compared with": " ".join(statements.compared_with(evidence)),
            "On the assay": " ".join(statements.on_the_assay(evidence)),
        },
        doubts=found,
        otherwise=f"{NO_DOUBT * (not found)} {untested(evidence)}".strip(),
        next_step=next_step(evidence),
    )
