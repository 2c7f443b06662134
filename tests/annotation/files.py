"""Small manifests and ontologies, written as their publishers write them."""

ILLUMINA = """Illumina, Inc.,,,,
[Heading],,,,
Loci Count ,4,,,
[Assay],,,,
IlmnID,Name,Forward_Sequence,Genome_Build,CHR,MAPINFO,UCSC_RefGene_Name,Relation_to_UCSC_CpG_Island
cg90000001,cg90000001,ACCGTC[CG]CAT,37,16,1001,AAA;AAA;BBB,N_Shore
cg90000002,cg90000002,TTTT[CG]AAAA,37,X,2001,,
cg90000003,cg90000003,TTTT[CG]AAAA,37,2,3001,CCC,Island
rs9000004,rs9000004,,,,,,
[Controls],,,,
10000001,STAINING,Red,DNP (High),
"""

ZHOU = """CpG_chrm\tCpG_beg\tCpG_end\tprobe_strand\tProbe_ID\tgenesUniq
NA\tNA\tNA\t*\tcg90000001_TC11\tNA
chr16\t5000\t5002\t+\tcg90000001_TC12\tAAA;DDD
chrY\t7000\t7002\t-\tcg90000005_BC21\tNA
"""


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def term_id(number):
    return f"GO:{number:07}"


def obo(parents, extra=""):
    """Biological processes from {term number: its parents' numbers}."""
    stanzas = [
        f"[Term]\nid: {term_id(term)}\nname: process {term}\nnamespace: biological_process\n"
        + "".join(f"is_a: {term_id(parent)} ! process {parent}\n" for parent in above)
        for term, above in parents.items()
    ]
    return "\n".join(["format-version: 1.2\ndata-version: releases/2026-01-01\n", *stanzas, extra])


def gaf_line(gene, term, qualifier="involved_in", evidence="IDA", synonyms=""):
    cells = ["UniProtKB", "P1", gene, qualifier, term_id(term), "PMID:1", evidence, "", "P", "", synonyms, "protein"]
    return "\t".join([*cells, "taxon:9606", "20260101", "UniProt", "", ""]) + "\n"


def gaf(terms):
    """From {gene: its terms' numbers}."""
    return "!gaf-version: 2.2\n" + "".join(gaf_line(gene, term) for gene, own in terms.items() for term in own)
