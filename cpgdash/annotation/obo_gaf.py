"""The Gene Ontology's own files: the terms (OBO) and the genes on them (GAF)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cpgdash.annotation.reading import lines
from cpgdash.errors import InputError

NAMESPACES = {"biological_process": "BP", "molecular_function": "MF", "cellular_component": "CC"}
GAF_COLUMNS = 15  # in version 1; later versions add two
SYMBOL, QUALIFIER, TERM, EVIDENCE, SYNONYMS = 2, 3, 4, 6, 10


@dataclass(frozen=True)
class Graph:
    release: str
    terms: pd.DataFrame
    edges: pd.DataFrame
    current: dict[str, str]  # any id of a term, merged ones included -> its id


def _stanzas(path: Path) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """The header and then each `[Kind]` block, with its tags' values."""
    kind, tags = "", defaultdict[str, list[str]](list)
    for line in map(str.strip, lines(path)):
        if line.startswith("["):
            yield kind, tags
            kind, tags = line, defaultdict(list)
        else:
            tag, _, value = line.partition(":")
            if value.strip():
                tags[tag].append(value.strip())
    yield kind, tags


def read_obo(path: Path) -> Graph:
    release, terms, edges = "", [], []
    current: dict[str, str] = {}
    for kind, tags in _stanzas(path):
        if not kind and tags["data-version"]:
            release = tags["data-version"][0].removeprefix("releases/")
        aspect = NAMESPACES.get("".join(tags["namespace"]))
        if kind != "[Term]" or not tags["id"] or not aspect or "true" in tags["is_obsolete"]:
            continue
        term = tags["id"][0]
        terms.append((term, "".join(tags["name"]), aspect))
        current |= dict.fromkeys([term, *tags["alt_id"]], term)
        wholes = [link.removeprefix("part_of ") for link in tags["relationship"] if link.startswith("part_of ")]
        edges += [(term, parent.split()[0]) for parent in tags["is_a"] + wholes]
    if not edges:
        raise InputError(f"{path.name} holds no linked Gene Ontology terms. Add an OBO file, such as go-basic.obo.")
    if dangling := [parent for _, parent in edges if parent.startswith("GO:") and parent not in current]:
        raise InputError(f"{path.name} names the term {dangling[0]} but lacks it: it was cut short. Download it again.")
    return Graph(
        release,
        pd.DataFrame(terms, columns=["term", "name", "aspect"]),
        pd.DataFrame(edges, columns=["term", "parent"]),
        current,
    )


def read_gaf(path: Path, graph: Graph) -> tuple[pd.DataFrame, dict[str, str]]:
    """Genes with their terms, without NOT and "no data" lines; and each synonym that means one gene only."""
    links, meanings = set(), defaultdict(set)
    for number, line in enumerate(lines(path), 1):
        if line.startswith("!") or not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) < GAF_COLUMNS:
            raise InputError(
                f"Line {number:,} of {path.name} has {len(cells)} of a GAF file's {GAF_COLUMNS} or more tab-separated "
                "columns. Add a whole GAF file, such as goa_human.gaf.gz."
            )
        gene, term = cells[SYMBOL].strip(), graph.current.get(cells[TERM].strip())
        if gene and term and "NOT" not in cells[QUALIFIER].split("|") and cells[EVIDENCE] != "ND":
            links.add((gene, term))
        for synonym in filter(None, cells[SYNONYMS].split("|")):
            meanings[synonym].add(gene)
    if not links:
        raise InputError(f"{path.name} puts no gene on a term of this ontology. Add the OBO and GAF of one release.")
    aliases = {synonym: genes.pop() for synonym, genes in meanings.items() if len(genes) == 1}
    return pd.DataFrame(sorted(links), columns=["gene", "term"]), aliases
