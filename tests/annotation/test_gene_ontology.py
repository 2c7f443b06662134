import gzip
import math

import pytest

from cpgdash import InputError, annotation
from tests.annotation.files import gaf, gaf_line, obo, term_id, write

PARENTS = {1: [], 2: [1], 3: [2]}
EXTRA = """[Term]
id: GO:0000004
name: a part: of two
namespace: biological_process
alt_id: GO:0000040
relationship: part_of GO:0000002 ! process 2
relationship: regulates GO:0000003 ! process 3

[Term]
id: GO:0000005
name: obsolete
namespace: biological_process
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""
GAF = (
    gaf({"A": [3], "B": [2], "C": [1]})
    + gaf_line("D", 40, synonyms="OLD|BOTH|A")
    + gaf_line("C", 3, "NOT|involved_in", synonyms="BOTH")
    + gaf_line("E", 1, evidence="ND")
    + gaf_line("F", 5)
)


def test_obo_and_gaf_give_information_content_and_cliques(tmp_path):
    (tmp_path / "genes.gaf.gz").write_bytes(gzip.compress(GAF.encode()))
    added = annotation.add_ontology(tmp_path, write(tmp_path, "go.obo", obo(PARENTS, EXTRA)), tmp_path / "genes.gaf.gz")
    ontology = annotation.reopen(added.record()).ontology()
    aspect = ontology.aspect("BP")
    assert ontology.numbers == {"A": 0, "B": 1, "C": 2, "D": 3, "OLD": 3}
    assert aspect.terms == [term_id(number) for number in (1, 2, 3, 4)]
    assert aspect.names[3] == "a part: of two"
    assert aspect.information == pytest.approx([0, math.log(4 / 3), math.log(4), math.log(4)])
    assert aspect.cliques.toarray()[:, 1].all()
    assert list(aspect.cliques.toarray()[:, 2]) == [True, True, False, False]
    assert ontology.aspect("MF").terms == []
    assert "release 2026-01-01, 4 terms, 4 genes" in added.record()["summary"]


@pytest.mark.parametrize(
    ("terms", "genes", "message"),
    [
        (GAF, obo(PARENTS), "Add an OBO file"),
        (obo({1: [2], 3: [1]}), GAF, "cut short"),
        (obo(PARENTS), obo(PARENTS), "Line 1 of genes.gaf"),
        (obo(PARENTS), GAF[:-40], "Line 8 of genes.gaf"),
        (obo(PARENTS), gaf({"A": [99]}), "no gene on a term"),
    ],
)
def test_wrong_files_are_refused_and_leave_nothing(tmp_path, terms, genes, message):
    with pytest.raises(InputError, match=message):
        annotation.add_ontology(
            tmp_path / "added", write(tmp_path, "go.obo", terms), write(tmp_path, "genes.gaf", genes)
        )
    assert not (tmp_path / "added").exists()


def test_a_broken_archive_is_refused(tmp_path):
    (tmp_path / "genes.gaf.gz").write_bytes(gzip.compress(GAF.encode())[:-12])
    with pytest.raises(InputError, match=r"genes\.gaf\.gz"):
        annotation.add_ontology(tmp_path, write(tmp_path, "go.obo", obo(PARENTS)), tmp_path / "genes.gaf.gz")


def test_the_built_in_ontology_knows_tp53_and_former_symbols():
    ontology = annotation.builtin().ontology()
    aspect = ontology.aspect("MF")
    own = aspect.direct[[ontology.numbers["TP53"]]].indices
    assert "DNA binding" in [aspect.names[term] for term in own]
    assert aspect.information[aspect.names.index("molecular_function")] == 0
    assert ontology.numbers["ROD1"] == ontology.numbers["PTBP3"]
