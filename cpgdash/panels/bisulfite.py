"""What a flanking sequence reads as after bisulfite conversion and PCR."""

import re

_COMPLEMENT = str.maketrans("ACGT[]", "TGCA][")
# A C that may be methylated: the probe's own, one before a G, or the last one, whose neighbour is not known.
_UNDECIDED = re.compile(r"(?<=\[)C|C(?=[\[\]]?G|$)")


def converted(sequence: str) -> str:
    """Each C becomes T, or Y (C or T) where it may be methylated.

    >>> converted("ACCGTC[CG]CAC")
    'ATYGTT[YG]TAY'
    """
    return _UNDECIDED.sub("Y", sequence.upper()).replace("C", "T")


def reverse_complement(sequence: str) -> str:
    """The other strand, 5' to 3'.

    >>> reverse_complement("AAC[CG]T")
    'A[CG]GTT'
    """
    return sequence.upper().translate(_COMPLEMENT)[::-1]
