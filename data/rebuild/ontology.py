"""The Gene Ontology and its human genes, from Bioconductor's two databases."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

from cpgdash.annotation.gene_ontology import write_ontology
from data.rebuild.packages import r_library

TERMS = "SELECT go_id AS term, term AS name, ontology AS aspect FROM go_term"
EDGES = """
    SELECT child.go_id AS term, parent.go_id AS parent
    FROM (SELECT * FROM go_bp_parents UNION SELECT * FROM go_mf_parents UNION SELECT * FROM go_cc_parents) AS edge
    JOIN go_term AS child ON child._id = edge._id JOIN go_term AS parent ON parent._id = edge._parent_id
    WHERE relationship_type IN ('isa', 'part of')"""
LINKS = """
    SELECT DISTINCT symbol AS gene, go_id AS term
    FROM (SELECT * FROM go_bp UNION SELECT * FROM go_mf UNION SELECT * FROM go_cc) JOIN gene_info USING (_id)
    WHERE evidence != 'ND'"""
ALIASES = """
    SELECT alias_symbol, symbol FROM alias JOIN gene_info USING (_id)
    GROUP BY alias_symbol HAVING COUNT(DISTINCT symbol) = 1"""


def rebuild(scratch: Path, out: Path) -> None:
    library = r_library(scratch, "r-bioc-go.db", "r-bioc-org.hs.eg.db")
    with (
        closing(sqlite3.connect(library / "GO.db/extdata/GO.sqlite")) as graph,
        closing(sqlite3.connect(library / "org.Hs.eg.db/extdata/org.Hs.eg.sqlite")) as human,
    ):
        terms, edges, links = pd.read_sql(TERMS, graph), pd.read_sql(EDGES, graph), pd.read_sql(LINKS, human)
        write_ontology(out / "gene_ontology.npz", terms, edges, links, dict(human.execute(ALIASES)))
