import numpy as np
import pytest

from cpgdash import analysis
from cpgdash.errors import InputError
from cpgdash.settings import resolve
from tests.studies import dataset_of, made


def drafted(dataset, values=None, **study):
    return analysis.draft(dataset, resolve({"study": {"target": "label", **study}}, values or {}))


@pytest.mark.parametrize(
    ("labels", "study", "message"),
    [
        (["a", "b"] * 5, {"target": "lable"}, "no column 'lable'.*'label'"),
        (["a", "b"] * 5, {"subject": "who"}, "no column 'who'"),
        (["a"] * 10, {}, "one class only"),
        (["a", "a", "a", "b", "b"], {}, "Too few samples.*'b' has 2"),
        ([""] * 10, {}, "has a value in 'label'"),
        ([*map(str, range(20)), "90+"], {}, r"'90\+'"),
        ([f"n{number}" for number in range(120)], {}, "120 different values"),
        (["a", "b"] * 5, {"reference": "c"}, "'c' is not a class"),
        (["a", "b"] * 5, {"include": {"label": ["A"]}}, "No sample has 'A'"),
        (["1", "2"] * 4, {"kind": "numbers"}, "at least 10 subjects"),
    ],
)
def test_a_study_that_cannot_be_done_names_the_cause(labels, study, message):
    with pytest.raises(InputError, match=message) as fault:
        drafted(made(labels), **study)
    assert fault.value.setting.startswith("study.")


def test_unlabelled_samples_and_rare_classes_are_named_and_left_out():
    draft = drafted(made(["a", "b"] * 5 + ["", "rare"]))
    assert (len(draft.study), draft.study.classes) == (10, ("a", "b"))
    assert "'s010'" in draft.notes[0]
    assert "'rare'" in draft.notes[1]


def test_more_than_ten_numbers_are_a_numeric_outcome_unless_overruled():
    assert drafted(made([*map(str, range(10))] * 3)).study.classes == tuple(map(str, range(10)))
    eleven = made([*map(str, range(11))] * 3)
    assert drafted(eleven).study.numeric
    assert drafted(eleven, kind="classes").study.classes[-1] == "10"
    with pytest.raises(InputError, match="'genetic' needs classes"):
        drafted(eleven, {"selection.method": "genetic"})


def test_classes_are_merged_and_samples_picked():
    dataset = made(["a", "b", "c"] * 8, ward=["x"] * 18 + ["y"] * 6)
    study = drafted(dataset, merge={"ill": ["b", "c"]}, include={"ward": ["x"]}, exclude=["s000"], reference="a").study
    assert study.named(study.outcome).tolist() == (["a", "ill", "ill"] * 6)[1:]
    assert study.reference == 0


def test_a_number_is_cut_into_classes():
    study = drafted(made([*map(str, range(30))]), cuts=[20, 12]).study
    assert study.classes == ("under 12", "12 to under 20", "20 or more")
    assert np.bincount(study.outcome).tolist() == [12, 8, 10]


def test_classes_come_from_the_change_between_two_time_points():
    earlier = np.random.default_rng(0).uniform(0.1, 0.5, (50, 8)).round(2)
    later = earlier + np.where(np.arange(50)[:, None] < 5 * np.arange(8), 0.3, 0.29)
    dataset = dataset_of(
        np.c_[later[:, ::-1], earlier], label=["t2"] * 8 + ["t1"] * 8, who=[*range(7, -1, -1), *range(8)]
    )
    study = drafted(dataset, subject="who", time_points=["t1", "t2"], cuts=[15]).study
    assert study.columns.tolist() == list(range(8, 16))
    assert study.named(study.outcome).tolist() == ["under 15 CpGs changed"] * 3 + ["15 or more CpGs changed"] * 5


def test_a_small_class_means_fewer_folds():
    draft = drafted(made(["a"] * 20 + ["b"] * 4))
    assert len(draft.units) == 1 + 4 * 5
    assert "4 folds" in draft.notes[0]


@pytest.mark.parametrize("name", ["patient", "code"])
def test_a_forgotten_subject_column_is_noticed_and_kept_whole(name):
    columns = {
        name: [f"p{number // 2}" for number in range(40)],
        "patient_age": np.arange(40) // 3,
        "sex": ["f", "m"] * 20,
    }
    draft = drafted(made(["a", "b"] * 20, **columns))
    assert draft.study.relatives.column == name
    assert (draft.study.families[::2] == draft.study.families[1::2]).all()
    assert len(set(draft.study.families)) == 20


def test_given_folds_beat_what_is_inferred_and_the_check_says_so():
    dataset = made(["a", "b"] * 20, patient=np.arange(40) // 2, fold=np.arange(40) % 3)
    draft = drafted(dataset, {"validation.fold_columns": ["fold"]})
    assert all(len(unit.test) + len(unit.training(draft.study)) == 40 for unit in draft.units)
    assert analysis.before_launch(draft)[1].status == "warn"


def test_total_confounding_with_the_named_batch_stops_the_launch():
    dataset = made(["a"] * 10 + ["b"] * 10, plate=np.arange(20) // 5)
    with pytest.raises(InputError, match="totally confounded"):
        drafted(dataset, batch="plate")
    assert analysis.before_launch(drafted(dataset))[0].status == "fail"


def test_real_cohorts_reveal_their_relatives(shared):
    from cpgdash import read

    def relatives(name, target):
        folder = shared / "data" / name
        return drafted(read(folder / "betas.csv.gz", samples=folder / "samples.csv"), target=target).study.relatives

    assert relatives("colon_paired", "tissue").column == "patient"
    assert len(relatives("brain_age", "age").replicates) > 70
    assert relatives("smoking", "smoking").pairs == []
