import numpy as np
import pandas as pd
import pytest

from cpgdash import intake


@pytest.fixture
def betas():
    """A small matrix with both ends of the scale and one gap."""
    rng = np.random.default_rng(0)
    values = rng.beta(0.5, 0.5, (40, 6)).clip(0.002, 0.998).round(4)
    values[3, 2] = np.nan
    probes = [f"cg{number:08d}" for number in rng.permutation(1000)[:40]]
    return pd.DataFrame(values, probes, ["P-01", "P-02", "007", "Müller 4", "2032_R01C01", "F"])


@pytest.fixture
def write(tmp_path):
    def write(content, name="betas.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Import text or bytes, with an optional sheet, under import options given by name."""

    def read(content, sheet=None, **options):
        sheet = write(sheet, "samples.csv") if isinstance(sheet, str | bytes) else sheet
        return intake.read(write(content), sheet, options=intake.ImportOptions(**options))

    return read
