"""Adding a manifest or a newer Gene Ontology to a folder."""

import hashlib
from pathlib import Path

from cpgdash.annotation.folder import put_in_use
from cpgdash.annotation.gene_ontology import write_ontology
from cpgdash.annotation.lookup import Annotation, Source, stored_path
from cpgdash.annotation.manifests import read_manifest
from cpgdash.annotation.obo_gaf import read_gaf, read_obo
from cpgdash.annotation.tables import write_table
from cpgdash.errors import counted

_ILLUMINA = "https://webdata.illumina.com/downloads/productfiles"
DOWNLOADS = {
    "450K manifest (Illumina)": f"{_ILLUMINA}/humanmethylation450/humanmethylation450_15017482_v1-2.csv",
    "EPIC v1 manifest (Illumina)": (
        f"{_ILLUMINA}/methylationEPIC/infinium-methylationepic-v-1-0-b5-manifest-file-csv.zip"
    ),
    "EPIC v2 manifest (Zhou lab)": (
        "https://github.com/zhou-lab/InfiniumAnnotationV1/raw/main/Anno/EPICv2/EPICv2.hg38.manifest.gencode.v41.tsv.gz"
    ),
    "Gene Ontology terms (OBO)": "https://current.geneontology.org/ontology/go-basic.obo",
    "Human genes on them (GAF)": "https://current.geneontology.org/annotations/goa_human.gaf.gz",
}


def add_manifest(
    folder: str | Path, path: str | Path, *, name: str | None = None, build: str | None = None
) -> Annotation:
    """Put a manifest in use. `name` is what to call it, by default the file's name."""
    folder, path = Path(folder), Path(path)
    name = name or path.name
    probes = read_manifest(path, name, build)
    builds = " and ".join(probes["build"].value_counts().index)
    flanks = "with" if "sequence" in probes and probes["sequence"].notna().any() else "without"
    detail = f"{counted(len(probes), 'probe')}, {builds}, {flanks} flanking sequence"
    source = Source(id=_identify(path, extra=builds), kind="manifest", name=name, detail=detail)
    if not (stored := stored_path(folder, source)).exists():
        write_table(stored, probes)
    return put_in_use(folder, source)


def add_ontology(folder: str | Path, obo: str | Path, gaf: str | Path, *, name: str | None = None) -> Annotation:
    """Put an OBO file and a GAF file, plain or gzipped, in place of the built-in Gene Ontology."""
    folder, obo, gaf = Path(folder), Path(obo), Path(gaf)
    graph = read_obo(obo)
    links, aliases = read_gaf(gaf, graph)
    sizes = f"{counted(len(graph.terms), 'term')}, {counted(links['gene'].nunique(), 'gene')}"
    detail = f"release {graph.release or 'not stated'}, {sizes}"
    source = Source(id=_identify(obo, gaf), kind="ontology", name=name or f"{obo.name} with {gaf.name}", detail=detail)
    if not (stored := stored_path(folder, source)).exists():
        write_ontology(stored, graph.terms, graph.edges, links, aliases)
    return put_in_use(folder, source)


def _identify(*paths: Path, extra: str = "") -> str:
    digest = hashlib.sha256(extra.encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
