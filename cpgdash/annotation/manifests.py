"""Illumina's and the Zhou lab's manifests, as a table of probes."""

import re
from itertools import islice
from pathlib import Path

import pandas as pd

from cpgdash import intake
from cpgdash.annotation.lookup import SEX_CHROMOSOMES, Annotation
from cpgdash.annotation.reading import lines
from cpgdash.errors import InputError, listed

# Each field's headers, the preferred one first.
HEADERS = {
    "probe": ("IlmnID", "Probe_ID", "probeID", "Name"),
    "chromosome": ("CHR", "CpG_chrm"),
    "position": ("MAPINFO",),
    "start": ("CpG_beg",),
    "build": ("Genome_Build", "GenomeBuild"),
    "gene": ("UCSC_RefGene_Name", "genesUniq", "gene", "Symbol"),
    "island": ("Relation_to_UCSC_CpG_Island", "CGIposition"),
    "sequence": ("Forward_Sequence",),
}
BUILDS = {"hg18": r"hg18|(ncbi)?36", "hg19": r"hg19|(grch)?37", "hg38": r"hg38|(grch)?38"}
_REPLICATE_SUFFIX = r"_[TB][CON][12]\d+$"


def read_manifest(path: Path, name: str, build: str | None = None) -> pd.DataFrame:
    """A row per probe. `build` is needed only if neither the file, its positions nor its name tell it."""
    cells = _read_fields(path, name)
    _refuse_cut_short(path, name, len(cells))
    probes = pd.DataFrame({"probe": cells["probe"].str.replace(_REPLICATE_SUFFIX, "", regex=True)})
    probes = probes.join(_place(cells, name))
    probes["build"] = _builds(cells, probes, name, build).where(probes["position"].notna())
    probes["sex"] = probes["chromosome"].isin(SEX_CHROMOSOMES).astype("boolean").where(probes["position"].notna())
    if "gene" in cells:
        probes["gene"] = cells["gene"].map({genes: _distinct(genes) for genes in cells["gene"].unique()})
    if "island" in cells:
        relation = cells["island"].str.lower().str.removeprefix("n_").str.removeprefix("s_")
        probes["island"] = relation.where(relation.isin(["island", "shore", "shelf"]), "open sea")
        probes["island"] = probes["island"].where(probes["position"].notna())
    if "sequence" in cells:
        sequence = cells["sequence"].str.upper()
        probes["sequence"] = sequence.where(sequence.str.fullmatch(r"[ACGTN]*\[[ACGT]{2}\][ACGTN]*"))
    # Of an EPIC v2 probe's replicates, the first that maps to the genome.
    return probes.sort_values("position", key=pd.isna, kind="stable").drop_duplicates("probe")


def _read_fields(path: Path, name: str) -> pd.DataFrame:
    wanted = tuple(header for headers in HEADERS.values() for header in headers)
    table = intake.read_table(path, header_with=HEADERS["position"] + HEADERS["start"], columns=wanted)
    present = {column.casefold(): column for column in table}
    found = {
        field: table[present[header.casefold()]]
        for field, headers in HEADERS.items()
        for header in reversed(headers)
        if header.casefold() in present
    }
    if not ({"probe", "chromosome"} <= set(found) and {"position", "start"} & set(found)):
        raise InputError(
            f"{name} is not a manifest. Illumina's has the columns IlmnID, CHR and MAPINFO; the Zhou lab's has "
            "Probe_ID, CpG_chrm and CpG_beg. Add one of those, as it was downloaded."
        )
    cells = pd.DataFrame(found).replace("NA", "")
    return cells[cells["probe"] != ""]


def _refuse_cut_short(path: Path, name: str, rows: int) -> None:
    """Illumina counts the probes above the table, and ends the file with its controls."""
    stated = re.search(r"Loci Count\W+(\d+)", "\n".join(islice(lines(path), 20)))
    if stated and rows < int(stated[1]) and not any("[Controls]" in line for line in lines(path)):
        raise InputError(f"{name} is cut short: it has {rows:,} of its {int(stated[1]):,} probes. Download it again.")


def _place(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """Chromosome and 1-based position; both missing for a probe that does not map."""
    written = cells["position" if "position" in cells else "start"]
    numbers = pd.to_numeric(written, errors="coerce")
    faulty = (written != "") & ~(numbers.between(-1, 2**31 - 2) & (numbers % 1 == 0))
    # Excel writes a number in a narrow column as 5.35E+07, which has lost the position.
    faulty |= written.str.contains("E+", regex=False)
    if faulty.any():
        raise InputError(
            f"{name} gives '{written[faulty].iloc[0]}' as the position of {cells['probe'][faulty].iloc[0]}, "
            "which is not a whole number of bases. Add the manifest as it was downloaded."
        )
    position = numbers.astype("Int32") + ("position" not in cells)
    chromosome = cells["chromosome"].str.replace(r"^(?i:chr)|\.0$", "", regex=True).replace({"x": "X", "y": "Y"})
    mapped = (position > 0).fillna(False) & ~chromosome.isin(["", "0", "*", "MULTI"])
    if not mapped.any():
        raise InputError(f"{name} gives no probe a position. Add the manifest as it was downloaded.")
    return pd.DataFrame({"chromosome": "chr" + chromosome, "position": position})[mapped]


def _build_named(text: str) -> str | None:
    known = (build for build, spelling in BUILDS.items() if re.fullmatch(rf"({spelling})(\.p?\d+)?", text, re.I))
    return next(known, text or None)


def _builds(cells: pd.DataFrame, probes: pd.DataFrame, name: str, given: str | None) -> pd.Series:
    written = cells["build"] if "build" in cells else pd.Series("", cells.index)
    builds = written.map({text: _build_named(text) for text in written.unique()}).astype(object)
    if builds[probes["position"].notna()].notna().all():
        return builds
    return builds.fillna(_build_named(given or "") or _guess_build(probes, name))


def _guess_build(probes: pd.DataFrame, name: str) -> str:
    some = probes.dropna(subset="position").head(1_000)
    known = Annotation().describe(some["probe"].tolist())["position"]
    agreement = (known == some["position"].array).dropna()
    if len(agreement) and agreement.mean() > 0.9:
        return "hg19"
    if named := re.search(r"hg\d\d|mm\d\d|grch3\d", name, re.I):
        return str(_build_named(named[0].lower()))
    raise InputError(
        f"{name} does not say which genome build its positions are on. "
        f"Put the build in the file's name: one of {listed(BUILDS)}."
    )


def _distinct(genes: str) -> str:
    return ";".join(dict.fromkeys(filter(None, map(str.strip, genes.split(";")))))
