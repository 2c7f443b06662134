"""The .632+ bootstrap estimate of Efron and Tibshirani (1997)."""


def point_632_plus(left_out: float, resubstitution: float, unrelated: float) -> float:
    """Blend the left-out error with the training error, trusting the latter less the more the model overfits.

    `unrelated` is the error to expect if predictions had nothing to do with the truth.

    >>> round(point_632_plus(0.5, 0.0, 0.5), 6)
    0.5
    """
    overfitting = 0.0
    if left_out > resubstitution and unrelated > resubstitution:
        overfitting = min(1.0, (left_out - resubstitution) / (unrelated - resubstitution))
    correction = (min(left_out, unrelated) - resubstitution) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return 0.368 * resubstitution + 0.632 * left_out + correction
