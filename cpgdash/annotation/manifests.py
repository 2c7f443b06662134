"""Illumina's and the Zhou lab's manifests, as a table of probes."""

import re
from itertools import islice
from pathlib import Path

import pandas as pd

from cpgdash import intake
from cpgdash.annotation.lookup import SEX_CHROMOSOMES, Annotation
from cpgdash.annotation.reading import lines
from cpgdash.errors import InputError, listed
from cpgdash.intake.options import Limits
from cpgdash.intake.probes import imported_id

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
BUILDS = {
    "hg18": r"hg18|(ncbi)?36",
    "hg19": r"hg19|(grch)?37",
    "hg38": r"hg38|(grch)?38",
    "mm10": "mm10",
    "mm39": "mm39",
}
LARGEST_GB = 1.5  # the EPIC manifests outgrow the limit meant for sample sheets


def read_manifest(path: Path, name: str, build: str | None = None) -> pd.DataFrame:
    """A row per probe that maps. `build` is needed only if neither the file, its positions nor its name tell it."""
    cells = _read_fields(path, name)
    _refuse_cut_short(path, name, len(cells))
    probes = _place(cells, name).assign(probe=cells["probe"].map(imported_id))
    probes = probes.drop_duplicates("probe")
    cells = cells.loc[probes.index]
    probes["build"] = _builds(cells, probes, name, build)
    probes["sex"] = probes["chromosome"].isin(SEX_CHROMOSOMES)
    if "gene" in cells:
        probes["gene"] = cells["gene"].map({genes: _distinct(genes) for genes in cells["gene"].unique()})
    if "island" in cells:
        relation = cells["island"].replace("", "sea").str.lower().str.extract("(island|shore|shelf|sea)")[0]
        probes["island"] = relation.replace("sea", "open sea")
    if "sequence" in cells:
        sequence = cells["sequence"].str.upper()
        probes["sequence"] = sequence.where(sequence.str.fullmatch(r"[ACGTN]*\[[ACGT]{2}\][ACGTN]*"))
    return probes


def _read_fields(path: Path, name: str) -> pd.DataFrame:
    wanted = tuple(header for headers in HEADERS.values() for header in headers)
    limits = Limits.from_environment()
    limits = limits.model_copy(update={"max_whole_gb": max(limits.max_whole_gb, LARGEST_GB)})
    table = intake.read_table(path, header_with=HEADERS["position"] + HEADERS["start"], columns=wanted, limits=limits)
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
    """Chromosome and 1-based position of the probes that map."""
    written = cells["position" if "position" in cells else "start"]
    chromosome = cells["chromosome"].str.replace(r"^(?i:chr)|\.0$", "", regex=True).replace({"x": "X", "y": "Y"})
    # Digits only: Excel saves a number in a narrow column as 5.35E+07, which has lost the position.
    for field, texts, pattern in (
        ("position", written, r"(-1|[0-9]{1,9}(\.0+)?)?"),
        ("chromosome", chromosome, r"[0-9A-Za-z_.*]*"),
    ):
        if (faulty := ~texts.str.fullmatch(pattern)).any():
            raise InputError(
                f"{name} gives '{texts[faulty].iloc[0]}' as the {field} of {cells['probe'][faulty].iloc[0]}. "
                "Add the manifest as it was downloaded."
            )
    position = written.replace("", "-1").astype("float64").astype("int32") + ("position" not in cells)
    mapped = (position > 0) & ~chromosome.isin(["", "0", "*", "MULTI"])
    if not mapped.any():
        raise InputError(f"{name} gives no probe a position. Add the manifest as it was downloaded.")
    return pd.DataFrame({"chromosome": "chr" + chromosome, "position": position})[mapped]


def _build_named(text: str) -> str | None:
    known = (build for build, spelling in BUILDS.items() if re.fullmatch(rf"({spelling})(\.p?\d+)?", text, re.I))
    return next(known, None)


def _builds(cells: pd.DataFrame, probes: pd.DataFrame, name: str, given: str | None) -> pd.Series:
    written = cells["build"] if "build" in cells else pd.Series("", cells.index)
    builds = written.map({text: _build_named(text) for text in written.unique()}).astype(object)
    if builds.notna().all():
        return builds
    return builds.fillna((_build_named(given) or given) if given else _guess_build(probes[builds.isna()], name))


def _guess_build(probes: pd.DataFrame, name: str) -> str:
    some = probes.head(1_000)
    agreement = (Annotation().describe(some["probe"].tolist())["position"] == some["position"].to_numpy()).dropna()
    if len(agreement) and agreement.mean() > 0.9:
        return "hg19"
    named = (_build_named(word) for word in re.findall(r"(?:hg|mm|grch)\d\d", name, re.I))
    if build := next(filter(None, named), None):
        return build
    raise InputError(
        f"{name} does not say which genome build its positions are on. "
        f"Put the build in the file's name: one of {listed(BUILDS)}."
    )


def _distinct(genes: str) -> str:
    return ";".join(dict.fromkeys(filter(None, map(str.strip, genes.split(";")))))
