"""Splits, metrics, intervals and stability: arrays in, numbers out."""
