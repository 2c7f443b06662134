"""Study design and the checks before launch, in the New run form."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.studies import dataset_of, write_files
from tests.web.browsing import screenshots
from tests.web.forms import choose, control, enter, expect_classes, field, launched, open_form, use_preset
from tests.workspace.helpers import imported

ODD = "<img src=x>"


def stored(server, folder, betas, **columns):
    return imported(server.home, *write_files(dataset_of(betas, **columns), folder), name="Design")


@pytest.fixture(scope="module")
def cohort(server, tmp_path_factory):
    """Three diagnoses of 12, each on a plate of its own; s001 is a copy of s000, and the last six are sealed."""
    betas = np.random.default_rng(0).uniform(0.1, 0.9, (60, 42))
    betas[:, 1] = betas[:, 0]
    diagnosis = np.repeat([ODD, "=1+1", "healthy", "sealed away"], [12, 12, 12, 6])
    plate = np.repeat(["p1", "p2", "p3", "p4"], [12, 12, 12, 6])
    dataset = stored(
        server, tmp_path_factory.mktemp("cohort"), betas, diagnosis=diagnosis, plate=plate, months=range(42)
    )
    dataset.seal(dataset.open().samples.index[-6:])
    return dataset


def test_confounding_stops_the_launch_and_duplicates_are_shown(page, cohort):
    open_form(page, cohort)
    launch, study = page.get_by_role("button", name="Launch run"), page.locator("#new-run-study")
    expect(field(page, "study.batch")).to_contain_text("totally confounded")
    expect(launch).to_be_disabled()
    expect(study.locator(".legend")).to_contain_text(ODD)
    screenshots(page, "confounded")

    page.get_by_label("Clear Batch").click()
    expect(launch).to_be_enabled()
    expect(page.get_by_role("button", name="1 check to look at")).to_be_visible()
    expect(study.get_by_role("row", name="s000 s001 Exact duplicate")).to_be_visible()
    expect(page.locator("#new-run-caption")).to_contain_text("On 36 samples")
    assert "sealed away" not in page.content()
    assert not page.locator("main img").count()


def test_classes_are_merged_picked_and_cut(page, server, cohort):
    open_form(page, cohort, "?study.batch=&validation.repeats=1")
    choose(page, "study.merge/0", ODD, "=1+1")
    expect_classes(page, {f"{ODD} + =1+1": 24, "healthy": 12})
    page.get_by_label("New name 1").fill("ill")
    expect_classes(page, {"healthy": 12, "ill": 24})
    choose(page, "study.reference", "ill")
    expect(page.locator("#new-run-comparison")).to_have_attribute("placeholder", "healthy against ill")

    choose(page, "study.target", "months")
    expect(field(page, "study.reference")).to_be_hidden()
    enter(page, "study.cuts", "10, 20")
    expect_classes(page, {"under 10": 10, "10 to under 20": 10, "20 or more": 16})
    choose(page, "study.include", "plate: p1", "plate: p2")
    choose(page, "study.exclude", "s005")
    expect_classes(page, {"under 10": 9, "10 to under 20": 10, "20 or more": 4})
    study = launched(page, server).result().study
    assert np.bincount(study.outcome).tolist() == [9, 10, 4]


def test_what_a_dataset_cannot_support_is_said(page, cohort):
    open_form(page, cohort, "?study.batch=")
    expect(control(page, "filter.scaled_cv")).to_be_disabled()
    expect(field(page, "filter.scaled_cv")).to_contain_text("Unavailable: it needs a replicate column")
    expect(control(page, "filter.correct_chips")).to_be_disabled()
    control(page, "filter.drop_snp").check()
    expect(page.locator("#new-run-caption .field-note")).to_be_visible()
    use_preset(page, "Valavanis 2015: genetic")
    adjusted = page.locator("#new-run-adjusted")
    for words in ("Bootstrap-corrected t replaces", "Scaled CV is left out", "correction is left out"):
        expect(adjusted).to_contain_text(words)
    expect(adjusted).to_be_in_viewport()
    screenshots(page, "adjusted")


def test_classes_come_from_the_change_between_two_time_points(page, server, tmp_path):
    before = np.random.default_rng(1).uniform(0.1, 0.4, (80, 16))
    changed = np.arange(80)[:, None] < np.repeat([2, 40], [10, 6])
    columns = {"visit": np.repeat(["pre", "post"], 16), "patient": [f"p{n}" for n in range(16)] * 2}
    open_form(page, stored(server, tmp_path, np.hstack([before, before + 0.5 * changed]), **columns))
    expect(control(page, "study.subject")).to_have_value("patient")
    expect(field(page, "study.target")).to_contain_text("fill in “Two time points”")
    choose(page, "study.time_points", "pre", "post")
    expect(page.locator("#new-run-verdict")).to_contain_text("for the change from pre to post")
    expect(field(page, "study.target")).not_to_contain_text("Two time points")
    expect_classes(page, {"under 3 CpGs changed": 10, "3 or more CpGs changed": 6})
    enter(page, "study.cuts", 20)
    expect_classes(page, {"under 20 CpGs changed": 10, "20 or more CpGs changed": 6})
    expect(page.locator("#new-run-study")).to_contain_text("at 2 to 40 CpGs")
    screenshots(page, "time-points")
    enter(page, "validation.repeats", 1)
    study = launched(page, server).result().study
    assert study.ids.tolist() == [f"s{number:03d}" for number in range(16)]
