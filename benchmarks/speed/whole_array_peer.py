"""The usual way to a validated 10-CpG panel: `python whole_array_peer.py MATRIX SHEET` prints its balanced accuracy."""

import sys

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

if __name__ == "__main__":
    labels = pd.read_csv(sys.argv[2], index_col=0)["group"]
    betas = pd.read_csv(sys.argv[1], index_col=0)[labels.index].to_numpy(np.float32).T.clip(0.001, 0.999)
    m_values = np.ascontiguousarray(np.log2(betas / (1 - betas)))
    pipeline = make_pipeline(
        SelectKBest(k=2000),
        StandardScaler(),
        RFE(LinearSVC(class_weight="balanced"), n_features_to_select=10, step=0.1),
        LogisticRegression(class_weight="balanced"),
    )
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    scores = cross_val_score(pipeline, m_values, labels.to_numpy(str), cv=folds, scoring="balanced_accuracy", n_jobs=2)
    pipeline.fit(m_values, labels.to_numpy(str))
    print(scores.mean())
