"""The moderated t against limma 3.54.1: `eBayes(contrasts.fit(lmFit(x, design), each class against the rest))`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cpgdash.filtering import Design, ScaledMatrix
from cpgdash.filtering.thresholds.evidence import moderation, weigh
from cpgdash.outcomes.classes import Classes
from tests.filtering.studies import everyone, measured

i, j = np.ogrid[1:41, 1:10]
SHIFTS = (j > 6) * (i % 3)
UNEQUAL = np.sin(i * j * 1.7 + i) * (0.2 + (i % 7) ** 2 / 10) + SHIFTS
ALIKE = (np.sin(i * j * 1.7 + i) + SHIFTS)[np.r_[0:3, 4:10, 11:14, 15:21, 22:25]]
ONE_WITHOUT_NOISE = np.where(i == 2, j > 6, UNEQUAL)


@pytest.mark.parametrize(
    ("values", "df", "first_t", "third_t", "third_p"),
    [
        (
            UNEQUAL,
            6.93074421774,
            [3.393549510, 4.905994393, 8.953533623, 1.186560012],
            [6.410759368, 7.787096847, 13.269684161, 1.229208094],
            [3.788392505e-04, 1.139878117e-04, 3.512995805e-06, 2.590865420e-01],
        ),
        (
            ALIKE,
            126,
            [0.8461957928, 2.6562533875, 3.2141319500, 0.3833635446],
            [2.4112142424, 4.2254018694, 2.9545296631, 0.6018870702],
            [1.734244897e-02, 4.538455112e-05, 3.737985081e-03, 5.483308178e-01],
        ),
        (
            ONE_WITHOUT_NOISE,
            6.72780297392,
            [3.593504500, 12.546307124, 11.787139692, 1.169720265],
            [6.788494634, 19.837453368, 17.469261573, 1.211763082],
            [3.049787059e-04, 3.203657546e-07, 7.427032164e-07, 2.664376836e-01],
        ),
    ],
    ids=["unequal variances", "infinite prior", "a zero variance"],
)
def test_agrees_with_limma(values, df, first_t, third_t, third_p):
    design = Design(np.arange(9), np.repeat([0, 1, 2], [4, 2, 3]), Classes("y", ("a", "b", "c")), np.arange(9))
    [found] = measured(ScaledMatrix(values.astype(np.float32), "beta"), design, [everyone(design)], "moderated_t")
    first, _, third = weigh(found, found.varies, moderation(found, found.varies))
    rows = np.array([0, 1, 6, 19])
    assert first.df == pytest.approx(df, rel=1e-5)
    assert_allclose(first.strength[rows], first_t, rtol=1e-5)
    assert_allclose(third.strength[rows], third_t, rtol=1e-5)
    assert_allclose(third.p(rows), third_p, rtol=1e-4)
