from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cpgdash import panels, read, run
from cpgdash.analysis import prepare
from cpgdash.analysis.checks.permutation_test import better_than_chance
from cpgdash.analysis.execution.unit_results import PermutationResult
from cpgdash.analysis.planning.units import permutation_units
from cpgdash.evaluation.formats import PERCENT
from cpgdash.settings import PRESETS, resolve
from cpgdash.simulation import simulate
from cpgdash.values import to_beta
from tests.studies import changed, dataset_of, fold_panels, made, probe, quick_run


@pytest.fixture(scope="module")
def dataset():
    return made(["a", "b"] * 30, effect=2)


def check(result, name):
    return next(check for check in result.summary["checks"] if check["name"] == name)


def test_planted_markers_are_found_and_the_headline_says_so(dataset):
    result = run(dataset, target="label", max_cpgs=4, repeats=2, permutations=19)
    assert set(result.panel) <= {probe(row) for row in range(6)}
    assert result.headline.startswith("These 4 CpGs: expect ")
    assert result.headline.endswith("on new samples like these; chance is 50%.")
    assert all(model["balanced_accuracy"]["estimate"] > 0.8 for model in result.summary["models"].values())
    assert len(result.summary["models"]) == 7
    assert result.summary["permutation_p"] == 1 / 20
    assert np.mean(check(result, "chance")["data"]["null"]) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("target", ["group", "age"])
def test_the_panel_file_makes_the_very_predictions_that_were_validated(target):
    simulated = simulate(cpgs=1000, samples=72).dataset
    betas = np.where(np.random.default_rng(0).random(simulated.betas.shape) < 0.04, np.nan, simulated.betas)
    dataset = replace(simulated, betas=betas.astype(np.float32))
    settings = {"validation.scheme": "hold_out", "filter.correct_chips": True, "models.compare": ["random_forest"]}
    result = run(dataset, target=target, settings=settings)
    assert result.settings.filter.correct_chips
    validated = result.predictions.set_index("sample").drop(columns=["repeat", "fold", "truth"])
    shipped = panels.score(panels.load_panel(result.folder / "panel.json"), dataset).loc[validated.index]
    assert shipped["missing_cpgs"].any()
    pd.testing.assert_frame_equal(shipped[validated.columns], validated, atol=1e-6, rtol=0, check_index_type=False)
    forest = result.predictor("random_forest").scores(result.betas.to_numpy()[result.out_of_fold.held.rows])
    np.testing.assert_allclose(forest, result.out_of_fold.scores("random_forest"), atol=1e-8)


def test_each_point_of_the_size_curve_is_the_run_of_that_size(dataset):
    curve = quick_run(dataset, max_cpgs=5).summary["size_curve"]
    assert [point["size"] for point in curve["points"]] == list(range(1, 21))
    assert curve["points"][1] == {"size": 2, **quick_run(dataset, max_cpgs=2).score}
    assert 1 < curve["enough"] <= curve["best"]


def test_noise_and_a_lost_cpg_cost_accuracy():
    outcome = np.tile([0, 1], 40)
    betas = np.random.default_rng(0).normal(0.5, 0.005, (30, 80))
    betas[0] += 0.08 * outcome
    robustness = quick_run(dataset_of(betas, label=outcome), max_cpgs=2).summary["robustness"]
    low, middle, high = (level["estimate"] for level in robustness["noise"])
    assert robustness["undisturbed"]["estimate"] == 1 > low > middle > high
    assert robustness["lost"][0]["cpg"] == probe(0)
    assert robustness["lost"][0]["estimate"] < 0.8 < robustness["lost"][1]["estimate"]


@pytest.mark.parametrize("method", ["compact", "forest"])
def test_a_number_is_predicted(method):
    rng = np.random.default_rng(0)
    age, m_values = rng.uniform(20, 80, 80), rng.normal(size=(60, 80))
    m_values[:3] += (age - 50) / 6
    settings = {"forest.first_trees": 100, "forest.trees": 50, "models.compare": ["random_forest", "tree"]}
    result = quick_run(dataset_of(to_beta(m_values), label=age), settings, method=method, max_cpgs=3, permutations=2)
    assert result.summary["mean_absolute_error"]["high"] < result.summary["chance"] / 2
    assert list(result.summary["models"]) == ["ridge", "random_forest"]
    assert result.summary["permutation_p"] == 1 / 3
    assert "average error" in result.headline


@pytest.mark.parametrize("scheme", ["hold_out", "leave_one_out", "bootstrap"])
def test_every_scheme_tells_signal_from_noise(scheme):
    settings = {"validation.scheme": scheme, "validation.resamples": 20}
    signal = quick_run(made(["a", "b"] * 16, effect=3), settings, permutations=1)
    noise = [quick_run(made(["a", "b"] * 16, seed=seed), settings).score["low"] for seed in range(3)]
    assert signal.score["estimate"] > 0.9
    assert sorted(noise)[1] < 0.5


def test_pinned_and_banned_cpgs_hold_in_every_fold_and_the_figure_is_not_called_held_out(dataset):
    settings = {"selection.pinned": [probe(200)], "selection.banned": [probe(0), probe(1)], "filter.top": 10}
    result = quick_run(dataset, settings, max_cpgs=3)
    for panel in [result.panel, *fold_panels(result).values()]:
        assert probe(200) in panel
        assert len(panel) == 3
        assert not {probe(0), probe(1)} & set(panel)
    assert not result.summary["held_out"]
    assert "helped to choose" in result.headline


def test_a_published_list_is_evaluated_as_it_is(dataset):
    panel = [probe(4), probe(99), probe(0)]
    result = quick_run(dataset, {"selection.panel": panel, "selection.chosen_elsewhere": True}, max_cpgs=1)
    assert all(chosen == panel for chosen in [result.panel, *fold_panels(result).values()])
    assert result.summary["held_out"]


def test_a_batch_effect_is_caught():
    plate = np.repeat([0, 1], 40)
    labels = np.where(np.arange(80) % 8 == 0, 1 - plate, plate)
    m_values = np.random.default_rng(0).normal(size=(100, 80))
    m_values[:10] += 4 * plate
    dataset = dataset_of(to_beta(m_values), label=labels, plate=plate)
    batch = check(quick_run(dataset, {"selection.alike_in_batches": False}, batch="plate", max_cpgs=1), "batch")
    assert batch["status"] == "warn"
    assert batch["data"]["across_batches"]["estimate"] < 0.7
    assert batch["data"]["cpgs"][0]["follows"] == ["plate"]


@pytest.mark.parametrize(("strays", "status"), [(0, "fail"), (8, "warn"), (48, "pass")])
def test_cases_that_lie_in_the_same_rows_of_every_slide_are_caught(strays, status):
    slides, rows = np.divmod(np.arange(96), 8)
    labels = np.where(np.arange(96) < strays, 1 - rows % 2, rows % 2)
    dataset = made(list(map(str, labels)), effect=3, Sentrix_ID=slides, Sentrix_Position=rows)
    batch = check(quick_run(dataset, batch="Sentrix_ID", max_cpgs=2), "batch")
    assert batch["status"] == status
    assert ("'Sentrix_Position'" in batch["verdict"]) == (status != "pass")


def test_leaving_out_plates_also_tests_the_slides_on_them():
    slides = np.arange(96) // 8
    labels = np.where(np.arange(96) % 8 == 0, 1 - slides % 2, slides % 2)
    dataset = made(list(map(str, labels)), effect=3, slide=slides, plate=slides // 4, centre=slides % 2)
    assert check(quick_run(dataset, batch="plate", max_cpgs=2), "batch")["verdict"].startswith("'centre' alone")
    dataset = made(list(map(str, labels)), effect=3, slide=slides, plate=slides // 4)
    assert check(quick_run(dataset, batch="plate", max_cpgs=2), "batch")["status"] == "pass"


def test_a_mislabelled_sample_is_listed(dataset):
    result = quick_run(
        changed(made(["a", "b"] * 30, effect=4), label=["b", "b"] + ["a", "b"] * 29), repeats=5, max_cpgs=3
    )
    assert [suspect["sample"] for suspect in check(result, "samples")["data"]["suspects"]] == ["s000"]


def test_eight_samples_give_a_wide_interval_and_say_so():
    result = quick_run(made(["a", "b"] * 4, effect=8))
    assert result.score["low"] < 0.7
    assert "too wide" in check(result, "samples")["verdict"]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_runs_on_the_simulated_study(preset):
    study = simulate(cpgs=4000 if "valavanis" in preset else 400, samples=72)
    settings = {"neural_net.epochs": 20, "forest.first_trees": 300, "forest.trees": 100, "genetic.generations": 5}
    result = run(study.dataset, target="group", preset=preset, repeats=1, settings=settings)
    assert len(result.study) == 72
    formula = PERCENT.figure(result.summary["models"]["logistic"]["balanced_accuracy"]["estimate"])
    assert result.headline.endswith(f"the panel file's formula has {formula}.")
    assert result.settings.filter.correct_chips == result.settings.filter.scaled_cv == ("valavanis" in preset)
    assert ("leave_one_out" in result.summary["training_diagnostics"]) == ("valavanis" in preset)
    if preset != "valavanis-ontology":
        assert len(set(result.panel) & set(study.dataset.probes[study.planted("marker")])) >= len(result.panel) / 3
        assert result.score["estimate"] > 0.7


def test_five_cpgs_tell_the_glioma_subtypes_apart(shared):
    dataset = read(shared / "data/glioma/betas.csv.gz", samples=shared / "data/tasks/glioma_subtype.csv")
    result = quick_run(dataset, subject="subject", folds=["fold1", "fold2", "fold3"], max_cpgs=5)
    assert result.score["estimate"] >= 0.96


@pytest.mark.parametrize(
    ("as_good", "shuffles", "status"),
    [
        (0, 19, "pass"),
        (1, 19, "open"),
        (3, 19, "open"),
        (4, 19, "fail"),
        (1, 39, "pass"),
        (2, 39, "open"),
        (5, 99, "fail"),
    ],
)
def test_few_shuffles_fail_a_run_only_if_more_would_hardly_pass_it(dataset, tmp_path, as_good, shuffles, status):
    plan = prepare(dataset, resolve({"study.target": "label", "validation.permutations": shuffles}), tmp_path)
    for number, unit in enumerate(permutation_units(shuffles)):
        plan.store(unit, PermutationResult(loss=0.1 if number <= as_good else 0.5, samples=len(plan.study)).to_json())
    assert better_than_chance(plan).status == status
