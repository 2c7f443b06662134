"""The classifiers and regressors that score a panel."""
