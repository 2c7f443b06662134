"""Adding a manifest and a Gene Ontology: made-up files, about as large as EPIC's manifest and the human release."""

import gzip
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row, seconds
from cpgdash import annotation
from tests.annotation.files import gaf_line, term_id
from tests.web.browsing import chromium, drop, visit
from tests.web.servers import Server

HEADER = "IlmnID,Name,Forward_Sequence,Genome_Build,CHR,MAPINFO,UCSC_RefGene_Name,Relation_to_UCSC_CpG_Island"
OTHER_COLUMNS = 44
NAMESPACES = ("biological_process", "molecular_function", "cellular_component")


def write_manifest(path: Path, probes: int) -> None:
    rng = np.random.default_rng(0)
    flanks = ["".join(bases) for bases in rng.choice(list("ACGT"), (5_000, 60))]
    others = [
        ",".join([*flanks[at : at + 3], *map(str, rng.integers(10**5, size=OTHER_COLUMNS - 3))]) for at in range(99)
    ]
    islands = ["", "", "Island", "N_Shore", "S_Shelf"]
    with path.open("w") as file:
        file.write(f"Illumina, Inc.,,\n[Heading],,\nLoci Count ,{probes},\n[Assay],,\n{HEADER}")
        file.write("".join(f",Other_{number}" for number in range(OTHER_COLUMNS)) + "\n")
        for number, (one, other, place) in zip(
            rng.permutation(probes).tolist(), rng.integers(1, (5_000, 5_000, 10**8), (probes, 3)).tolist(), strict=True
        ):
            genes = ";".join([f"GENE{place % 25_000}"] * (number % 4))
            file.write(
                f"cg{number:08},cg{number:08},{flanks[one]}[CG]{flanks[other]},37,{1 + number % 22},{place},{genes},"
                f"{islands[place % 5]},{others[number % 99]}\n"
            )
        file.write("[Controls],,\n10000001,STAINING,Red,DNP (High),\n")


def write_ontology(obo: Path, gaf: Path, terms: int) -> None:
    """Twenty lines of the GAF file for each term."""
    rng = np.random.default_rng(0)
    with obo.open("w") as file:
        file.write("format-version: 1.2\ndata-version: releases/2026-01-01\n")
        for term in range(terms):
            file.write(f"\n[Term]\nid: {term_id(term)}\nname: term {term}\nnamespace: {NAMESPACES[term % 3]}\n")
            file.write(f'def: "{"Some words. " * 22}" [PMID:1]\n' + f'synonym: "{"another name " * 3}" EXACT []\n' * 4)
            file.writelines(f"is_a: {term_id(term % 3 + 3 * (term // step))} ! term\n" for step in (9, 15) if term > 2)
    with gzip.open(gaf, "wt", compresslevel=1) as file:
        file.write("!gaf-version: 2.2\n")
        for gene, term in zip(
            np.sort(rng.integers(20_000, size=20 * terms)), rng.integers(terms, size=20 * terms), strict=True
        ):
            file.write(gaf_line(f"GENE{gene}", term, synonyms=f"GENE{gene}|OLD{gene}|KIAA{gene}|{'a protein ' * 7}"))


def _in_browser(page: Page, button: str, files: dict[str, Path]) -> float:
    """From the press of the button, once the files have arrived, until they are listed."""
    visit(page, "/annotation")
    for box, file in files.items():
        drop(page, f"annotation-{box}", file)
    listed = "name => document.querySelector('#annotation-added')?.textContent.includes(name)"
    press = page.get_by_role("button", name=button).click
    return seconds(lambda: (press(), page.wait_for_function(listed, arg=file.name, timeout=120_000)))


def measure(quick: bool) -> Iterator[Row]:
    probes, terms = (20_000, 1_000) if quick else (866_000, 48_000)
    with TemporaryDirectory() as name, sync_playwright() as playwright, chromium(playwright) as browser:
        folder = Path(name)
        manifest, zipped, obo, gaf = (folder / name for name in ("epic.csv", "epic.zip", "go.obo", "human.gaf.gz"))
        write_manifest(manifest, probes)
        write_ontology(obo, gaf, terms)
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(manifest, manifest.name)
        command = [*COMMAND, "annotate", folder / "command"]
        with Server(folder / "home", warm_up=True) as server:
            page = browser.new_page(base_url=server.url)

            what = f"Adding a manifest, {probes:,} probes ({manifest.stat().st_size / 1e6:.0f} MB)"
            peer = seconds(lambda: pd.read_csv(manifest, skiprows=4, usecols=HEADER.split(","), dtype=str))
            ours = seconds(lambda: annotation.add_manifest(folder / "python", manifest))
            yield Row(f"{what}, Python", ours, None, "pandas, reading those columns alone", peer)
            yield Row(f"{what}, zipped, Python", seconds(lambda: annotation.add_manifest(folder / "zip", zipped)), None)
            taken, memory = timed(*command, "--manifest", manifest)
            yield Row(f"{what}, command line", taken, None)
            yield Row("Its memory", memory, None, unit="GB")
            yield Row(f"{what}, browser", _in_browser(page, "Add manifest", {"manifest": manifest}), None)

            what = f"Adding an ontology, {terms:,} terms and {20 * terms:,} GAF lines"
            yield Row(f"{what}, Python", seconds(lambda: annotation.add_ontology(folder / "python", obo, gaf)), None)
            yield Row(f"{what}, command line", timed(*command, "--obo", obo, "--gaf", gaf)[0], None)
            yield Row(f"{what}, browser", _in_browser(page, "Add ontology", {"obo": obo, "gaf": gaf}), None)
