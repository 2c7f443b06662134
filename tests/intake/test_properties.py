import csv
import gzip
import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpgdash import intake
from cpgdash.errors import InputError
from cpgdash.intake.formats import text
from tests.intake.helpers import assert_same, zipped
from tests.intake.test_exports_of_arrays import GEO

ROUNDS = int(os.environ.get("CPGDASH_FUZZ_ROUNDS", 80))


def random_file(rng):
    """A random dataset, and its bytes in a random dialect."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    rows, columns = pick(1, 2, 7, 40, 400), pick(1, 2, 3, 12)
    values = rng.random((rows, columns)).round(pick(2, 6, 17)).clip(0.01)
    values[1:, 1:][rng.random(values.shape)[1:, 1:] < pick(0, 0.2)] = np.nan
    probes = [pick("cg{:08d}", "cg{:08d}", "chr2:{}").format(number) for number in rng.permutation(rows)]
    style = pick("S{}", "{:03d}", "P-{}, left", "2032{}_R01C01", 'é "{}"', "case {};b")
    frame = pd.DataFrame(values, probes, [style.format(number) for number in range(columns)])
    separator = pick(",", ";", "\t", "|", " ")
    written = pick(frame, frame.T).to_csv(
        sep=separator,
        decimal=pick(".", ","),
        na_rep=pick("NA", "NaN", "null", "#N/A", *["", " "] * (separator != " ")),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        index_label=pick("ID", False, *[None] * (separator != " ")),
        lineterminator=pick("\n", "\r\n", "\r", "\n\n"),
    )
    written = pick("", "# exported\n", "Title\n\n") + pick(written, written.rstrip("\r\n"))
    content = written.encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return frame, pick(bytes, gzip.compress, lambda content: zipped({"b.txt": content}))(content)


def test_a_random_dataset_in_a_random_dialect_reads_back_exactly(write, monkeypatch, subtests):
    for seed in range(ROUNDS):
        rng = np.random.default_rng(seed)
        frame, content = random_file(rng)
        monkeypatch.setattr(text, "CHUNK", int(rng.choice([97, 4096, 1 << 21])))
        with subtests.test(seed=seed):
            assert_same(intake.read(write(content), threads=1 + seed % 3), frame)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.sampled_from(["{!r}", "{:.30f}", "{:E}", "{:+.3g}"]))
def test_numbers_are_read_as_python_reads_them(numbers, style):
    cells = [style.format(number) for number in numbers]
    dataset = intake.read_text("id,A\n" + "".join(f"cg{row},{cell}\n" for row, cell in enumerate(cells)))
    np.testing.assert_array_equal(dataset.betas[:, 0], np.array([float(cell) for cell in cells], np.float32))


@pytest.mark.parametrize("digits", range(1, 22))
def test_runs_of_cells_of_one_width_are_read_as_python_reads_them(digits):
    rng = np.random.default_rng(digits)
    others = ["0.5", "1", "0", f"1.{'0' * digits}", f"0.{'1' * (digits + 1)}", f"0.{'1' * digits}e-1", "nan"]
    cells = [[f"{value:.{digits}f}" for value in row] for row in rng.random((40, 30))]
    for row, column in rng.integers(30, size=(60, 2)):
        cells[row][column] = rng.choice(others)
    header = ",".join(f"S{number}" for number in range(30))
    dataset = intake.read_text(f"id,{header}\n" + "".join(f"cg{at},{','.join(row)}\n" for at, row in enumerate(cells)))
    np.testing.assert_array_equal(dataset.betas, np.array(cells, float).astype(np.float32))


@pytest.mark.parametrize("cell", ["0.12:4", "0.12/4", "0:1234", "O.1234", "0.123é"])
def test_a_faulty_cell_of_the_usual_width_is_named(cell):
    rows = [["0.1234"] * 12 for _ in range(300)]
    rows[250][5] = cell
    lines = "".join(f"cg{at},{','.join(row)}\n" for at, row in enumerate(rows))
    with pytest.raises(InputError, match=f"row 'cg250', column 'F' holds '{cell}'"):
        intake.read_text(f"id,{','.join('ABCDEFGHIJKL')}\n{lines}")


def mangled(content, rng):
    pieces = [
        b"",
        b",",
        b"\t",
        b"\n",
        b"\r",
        b'"',
        b"#",
        b" ",
        b"\0",
        b"\xff",
        b"9e99",
        b"-",
        b"%",
        b"inf",
        b"[Data]\n",
    ]
    for _ in range(rng.integers(1, 5)):
        at = rng.integers(len(content) + 1)
        content = content[:at] + pieces[rng.integers(len(pieces))] + content[at + rng.choice([0, 1, 5, 30, 999]) :]
    return content


@pytest.mark.parametrize("kind", ["matrix", "packed", "sheet"])
def test_a_fuzz_ends_in_a_dataset_or_a_clear_error(betas, read, kind, subtests):
    small = betas.iloc[:4, :3]
    signals = "id,A.Signal_A,A.Signal_B,A.Detection Pval\ncg01_TC11,500,20,0\ncg01_TC12,1,900,0.5\n"
    originals = {
        "matrix": [text.encode() for text in (small.to_csv(), (100 * small.T).to_csv(sep=" "), GEO, signals)],
        "packed": [gzip.compress(GEO.encode(), mtime=0), zipped({"a": GEO}), small.to_parquet()],
        "sheet": [b"[Data]\nid,group\nP-01,a\n007,b\n", b'id;x;y\nP-02;1,5;"a"\n007;2;b\n'],
    }[kind]
    for seed in range(ROUNDS):
        content = mangled(originals[seed % len(originals)], np.random.default_rng(seed))
        with subtests.test(content=content[:200]), suppress(InputError):
            dataset = read(small.to_csv(), content) if kind == "sheet" else read(content)
            assert dataset.betas.shape == (len(dataset.probes), len(dataset.samples))
            assert dataset.probes.is_unique
            assert not ((dataset.betas < 0) | (dataset.betas > 1)).any()
