"""The usual way to a validated 10-CpG panel: `python whole_array_peer.py MATRIX SHEET classes|survival`.

It prints the balanced accuracy or the concordance.
"""

import sys

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_selection import RFE, SelectKBest, r_regression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

FOLDS = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)


def classes(values: NDArray, sheet: pd.DataFrame) -> float:
    pipeline = make_pipeline(
        SelectKBest(k=2000),
        StandardScaler(),
        RFE(LinearSVC(class_weight="balanced"), n_features_to_select=10, step=0.1),
        LogisticRegression(class_weight="balanced"),
    )
    labels = sheet["group"].to_numpy(str)
    scores = cross_val_score(pipeline, values, labels, cv=FOLDS, scoring="balanced_accuracy", n_jobs=2)
    pipeline.fit(values, labels)
    return float(scores.mean())


def score_test(values: NDArray, outcome: NDArray) -> NDArray:
    """Each CpG's correlation with the martingale residuals, as in cpgdash's filter."""
    from sksurv.nonparametric import nelson_aalen_estimator

    times, hazard = nelson_aalen_estimator(outcome["event"], outcome["time"])
    residuals = outcome["event"] - hazard[np.searchsorted(times, outcome["time"])]
    return np.abs(r_regression(values, residuals.astype(np.float32)))


def concordance_at_ten(pipeline: Pipeline, values: NDArray, outcome: NDArray) -> float:
    from sksurv.metrics import concordance_index_censored

    lasso = pipeline[-1]
    alpha = lasso.alphas_[np.count_nonzero(lasso.coef_, axis=0) <= 10][-1]
    risks = lasso.predict(pipeline[:-1].transform(values), alpha=alpha)
    return float(concordance_index_censored(outcome["event"], outcome["time"], risks)[0])


def survival(values: NDArray, sheet: pd.DataFrame) -> float:
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    outcome = Surv.from_arrays(sheet["relapsed"] > 0, sheet["years"])
    # The path stops soon after 10 CpGs; the default one would take the peer longer.
    lasso = CoxnetSurvivalAnalysis(l1_ratio=1, alpha_min_ratio=0.3, n_alphas=50)
    pipeline = make_pipeline(SelectKBest(score_test, k=2000), StandardScaler(), lasso)
    folds = list(FOLDS.split(values, outcome["event"]))
    scores = cross_val_score(pipeline, values, outcome, cv=folds, scoring=concordance_at_ten, n_jobs=2)
    pipeline.fit(values, outcome)
    return float(scores.mean())


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[2], index_col=0)
    betas = pd.read_csv(sys.argv[1], index_col=0)[table.index].to_numpy(np.float32).T.clip(0.001, 0.999)
    m_values = np.ascontiguousarray(np.log2(betas / (1 - betas)))
    print({"classes": classes, "survival": survival}[sys.argv[3]](m_values, table))
