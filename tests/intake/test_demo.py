import numpy as np
import pandas as pd
import pytest

from cpgdash import intake
from cpgdash.intake.demo import GLIOMA_TARGET, glioma_files


@pytest.fixture(scope="module")
def demo():
    return intake.read(*glioma_files())


def test_the_demo_is_the_labelled_glioma_cohort(demo):
    assert demo.betas.shape == (1_205, 880)
    counts = demo.samples[GLIOMA_TARGET].value_counts().to_dict()
    assert counts == {"IDHwt": 418, "IDHmut-non-codel": 278, "IDHmut-codel": 170, "": 14}


def test_the_demo_agrees_with_an_independent_extraction(demo, shared):
    other = pd.read_csv(shared / "data" / "glioma" / "betas.csv.gz", index_col=0)
    np.testing.assert_allclose(demo.betas, other.loc[demo.probes, demo.samples.index], atol=1.01e-4)
