import pkgutil
from importlib import import_module

import benchmarks


def test_every_benchmark_still_imports():
    names = [found.name for found in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    assert "benchmarks.speed.whole_array" in names
    assert all(import_module(name) for name in names)
