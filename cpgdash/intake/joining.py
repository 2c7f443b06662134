"""The CpGs and the samples of a dataset that comes from several files."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from cpgdash.errors import InputError, listed
from cpgdash.intake.names import file_stem, repeats
from cpgdash.intake.parts import Part
from cpgdash.intake.probes import places_in
from cpgdash.intake.report import record


def shared_probes(parts: Sequence[Part]) -> pd.Index:
    """The CpGs that every file has, in the first file's order."""
    shared = parts[0].probes.names
    for before, part in pairwise(parts):
        if part.probes is not before.probes:
            shared = shared[places_in(part.probes.names, shared) >= 0]
        if shared.empty:
            raise InputError(
                f"{part.report.name} (with {listed(part.probes.names[:2])}) shares no CpG with the files before it "
                f"(with {listed(parts[0].probes.names[:2])}). Only matrices with the same kind of ids can be joined."
            )
    for part in parts:
        if len(part.probes.names) > len(shared):
            names = part.probes.names[places_in(shared, part.probes.names) < 0]
            record(part.report.changes, "dropped", "CpG", "not in every file", names)
    return shared


def joined_samples(parts: Sequence[Part]) -> tuple[list[str], dict[str, list[str]]]:
    """The sample ids, and what the files say about them. Joined matrices add `source`, to serve as the batch."""
    files = [part.report.name for part in parts]
    stems = [file_stem(file) for file in files]
    sources = files if repeats(stems) else stems
    ids = [
        source if part.samples == [stem] else sample
        for part, stem, source in zip(parts, stems, sources, strict=True)
        for sample in part.samples
    ]
    if repeated := repeats(ids):
        holders = [part.report.name for part in parts if repeated[0] in (*part.samples, part.report.name)]
        raise InputError(
            f"Repeated sample ids: {listed(repeated)}. The first is in {listed(holders)}. Give each file once, and "
            "each sample its own id."
        )
    columns = {
        key: [cell for part in parts for cell in part.descriptions.get(key, [""] * len(part.samples))]
        for key in dict.fromkeys(key for part in parts for key in part.descriptions)
    }
    if 1 < len(parts) < len(ids):
        if "source" in columns:
            columns["source (matrix)"] = columns.pop("source")
        columns["source"] = [source for part, source in zip(parts, sources, strict=True) for _ in part.samples]
    return ids, columns
