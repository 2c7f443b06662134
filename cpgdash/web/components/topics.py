"""The parts of the manual that cards link to."""

from enum import Enum


class Topic(Enum):
    """A page under docs/, without its `.md`, and the anchor of a heading on it."""

    # Datasets
    ADD_DATA = "datasets#add-your-data"
    DEMOS = "datasets#try-a-demo"
    DATASETS = "datasets#find-rename-or-delete-a-dataset"
    OVERVIEW = "datasets#look-at-your-samples"
    IMPORT_REPORT = "datasets#check-how-your-files-were-read"
    SHEET = "datasets#add-or-change-the-sample-sheet"
    GRID = "datasets#type-or-paste-the-labels"
    NO_VALUE = "input-formats#labels-that-mean-no-value"
    HOLD_OUT = "datasets#set-samples-aside-for-a-final-test"
    STORAGE = "datasets#free-disk-space-or-restore-something"
    UNAVAILABLE = "datasets#if-something-cannot-be-opened"
    QUALITY = "quality"
    DERIVED = "derived-columns"
    BUILT_IN = "annotation#what-is-built-in"
    MANIFEST = "annotation#add-a-manifest-or-an-ontology"
    ADDED_CPGS = "annotation#add-a-datasets-cpgs"

    # Runs
    FORM_STUDY = "new-run#say-what-to-predict"
    FORM_FILTER = "new-run#narrow-down-the-cpgs"
    FORM_PANEL = "new-run#choose-the-method-and-the-panels-size"
    FORM_VALIDATION = "new-run#decide-how-accuracy-is-measured"
    FORM_CLASSIFIERS = "new-run#choose-the-classifiers"
    RUNS = "new-run#follow-a-run"
    COMPARE = "new-run#compare-runs"

    # Results
    HEADLINE = "reading-results#read-the-answer"
    ACCURACY = "reading-results#see-where-the-panel-goes-wrong"
    PANEL = "reading-results#look-at-the-cpgs"
    CLUSTERS = "reading-results#see-how-the-samples-group"
    SIZE = "reading-results#choose-how-many-cpgs-you-need"
    TRAINING = "reading-results#see-how-the-panel-was-made"
    DETAILS = "reading-results#see-how-the-panel-was-made"
    CHANCE = "reading-results#better-than-chance"
    STABLE = "reading-results#stable"
    BATCH = "reading-results#not-a-batch-effect"
    SAME_PATIENT = "reading-results#not-the-same-patient-twice"
    ENOUGH_SAMPLES = "reading-results#enough-samples"
    MISSING = "reading-results#not-the-missing-values"
    ELSEWHERE = "reading-results#holds-elsewhere"
    TUNED = "reading-results#not-tuned-into-existence"
    EXTERNAL_VALIDATION = "reading-results#test-the-panel-on-other-samples"
    SEALED = "reading-results#open-the-sealed-hold-out"
    CUT_OFF = "clinical-questions#set-the-cut-off"
    SURVIVAL = "survival#read-the-result"
    ORDER_SHEET = "assay#order-the-assays"
    ROBUSTNESS = "assay#see-what-to-expect-on-the-assay"
    SUBSTITUTES = "assay#replace-a-cpg-that-does-not-work"
    BRIDGING = "assay#bridge-the-panel-to-your-assay"

    # Handing on
    REPORT = "sharing#send-a-report-to-a-reviewer"
    PRESENTATION = "sharing#present-the-result"
    GALLERY = "sharing#keep-a-panel-in-the-gallery"
    SCORING = "scoring"
    SCORE_PANEL = "scoring#pick-the-panel"
    SCORE_SAMPLES = "scoring#give-the-samples"
    SCORE_CALLS = "scoring#read-the-calls"
