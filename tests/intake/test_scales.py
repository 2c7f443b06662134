import numpy as np
import pandas as pd
import pytest

from cpgdash import intake
from cpgdash.errors import InputError
from tests.intake.helpers import assert_same


def test_m_values_and_percentages_become_betas(betas, read):
    for kind, values in (("m", np.log2(betas / (1 - betas))), ("percent", 100 * betas)):
        dataset = read(values.to_csv())
        assert dataset.report.files[0].values == kind
        assert_same(dataset, betas, 1e-6)
    assert_same(read((100 * betas).round().to_csv(float_format="%d")), betas, 0.0051)


def test_infinite_m_values_are_zero_and_one(read):
    assert read("id,A,B\ncg01,-Inf,Inf\ncg02,-3,0\n").betas[0].tolist() == [0, 1]


def test_stray_betas_are_clipped_and_counted(betas, read):
    betas.iloc[0, :4] = [1.002, -0.003, 0, 1]
    dataset = read(betas.to_csv())
    assert_same(dataset, betas.clip(0, 1))
    assert "  Clipped 2 values (just outside the scale)" in dataset.report.lines()


def test_the_whole_file_decides_not_its_start(read):
    rows = [f"cg{row:08d},{0 if row < 400 else row % 100}.5" for row in range(2000)]
    assert read("id,A\n" + "\n".join(rows)).betas[0, 0] == np.float32(0.005)


@pytest.mark.parametrize("fault", [45.2, -9, 999])
def test_one_wild_value_is_named_and_does_not_change_the_scale(betas, read, fault):
    betas.iloc[5, 1] = fault
    with pytest.raises(InputError, match=f"probe '{betas.index[5]}', sample 'P-02' holds {fault}"):
        read(betas.to_csv())


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda rng, shape: rng.negative_binomial(1, 0.002, shape), "counts"),
        (lambda rng, shape: rng.negative_binomial(0.1, 0.01, shape), "counts"),
        (lambda rng, shape: rng.poisson(12, shape), "counts"),
        (lambda rng, shape: rng.poisson(0.1, shape), "counts"),
        (lambda rng, shape: rng.lognormal(4, 2, shape), "expression"),
        (lambda rng, shape: rng.normal(8, 2, shape), "expression"),
    ],
)
def test_expression_and_counts_are_refused_as_that(betas, read, draw, words):
    with pytest.raises(InputError, match=words):
        read(pd.DataFrame(draw(np.random.default_rng(0), betas.shape), betas.index, betas.columns).to_csv())


def test_a_wild_value_among_whole_percentages_does_not_drop_its_sample(betas, read):
    percentages = (100 * betas).round()
    percentages.iloc[5, 1] = 999
    with pytest.raises(InputError, match="sample 'P-02' holds 999"):
        read(percentages.to_csv())


def test_gene_ids_give_away_centred_expression(betas, read):
    with pytest.raises(InputError, match="look like expression"):
        read((8 * betas - 4).set_axis([f"ENSG{gene:011d}" for gene in range(40)]).to_csv())


def test_low_percentages_are_asked_about(read):
    text = "id,A\ncg01,4.5\ncg02,2\ncg03,7\n"
    with pytest.raises(intake.Ambiguous) as caught:
        read(text)
    assert caught.value.option == "values"
    assert read(text, values="percent").betas[0, 0] == pytest.approx(0.045)
    assert read("id,A\ncg01,0.5%\n").betas[0, 0] == pytest.approx(0.005)


def test_a_sample_on_another_scale_is_named(betas, read):
    with pytest.raises(InputError, match="'F' lie within 0 to 1"):
        read((100 * betas).assign(F=betas["F"]).to_csv())
    with pytest.raises(InputError, match="values"):
        read(betas.assign(F=100 * betas["F"]).to_csv())
