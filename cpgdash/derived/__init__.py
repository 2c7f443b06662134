"""Sample columns computed from the betas: blood cell shares, sex, epigenetic ages and published scores.

Each value comes from one sample's betas and from fixed tables, so no sample can leak into another.
"""

from cpgdash.derived.catalogue import extended, for_columns, offered, with_columns
from cpgdash.derived.column import DerivedColumn
from cpgdash.derived.score_files import score_column, with_scores
from cpgdash.derived.sex import sex_of

__all__ = [
    "DerivedColumn",
    "extended",
    "for_columns",
    "offered",
    "score_column",
    "sex_of",
    "with_columns",
    "with_scores",
]
