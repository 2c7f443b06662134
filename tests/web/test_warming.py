from cpgdash.annotation.tables import column
from cpgdash.web.warming import warm_up


def test_warming_up_works_through_to_the_annotation():
    column.cache_clear()
    warm_up()
    assert column.cache_info().currsize == 3  # ids, positions and genes
