import numpy as np
import pandas as pd

from cpgdash.figures.colouring import by_column
from cpgdash.figures.dataset import MOST_BARS, MOST_CURVES, beta_densities, class_counts


def test_of_thousands_of_samples_few_are_drawn_and_a_failed_one_is_among_them():
    densities = np.random.default_rng(0).normal(1, 0.05, (2000, 50))
    densities[1234, 20:30] = 3
    ages = by_column(pd.Series([str(number) if number % 9 else "" for number in range(2000)], name="age"))
    plot = beta_densities(densities, ages, [f"S{number}" for number in range(2000)])
    drawn = {text.partition("<br>")[0] for trace in plot.data if trace.showlegend is False for text in trace.text}
    assert len(drawn) == MOST_CURVES and "S1234" in drawn
    assert [trace.name for trace in plot.data if trace.name][3:] == ["(blank)"]


def test_of_many_groups_the_largest_get_a_bar_and_the_axis_says_so():
    plot = class_counts(by_column(pd.Series([f"P{number}" for number in range(100)] + ["Z"] * 5, name="patient")))
    assert len(plot.data[0].x) == MOST_BARS and plot.data[0].x[-1] == 5
    assert plot.layout.xaxis.title.text == "Samples in the 16 largest of 101 groups"
