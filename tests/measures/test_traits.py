"""What each measure declares about itself must be true of it."""

import pytest

import cellauto as ca
from cellauto._measures.traits import MeasureTraits, traits_of
from cellauto._support.registry import MEASURES

BUILT_IN = [name for name in MEASURES.names() if not MEASURES.is_plugin(name)]


def final_row(measure, **keys):
    experiment = {"seed": "o!", "generations": 2, "measures": measure, **keys}
    if measure == "probes":
        experiment["probes"] = {"corner": [0, 0, 2, 2]}
    return ca.run_experiment(experiment).records()[0]


@pytest.mark.parametrize("name", [name for name in BUILT_IN if traits_of(name).always_has_value])
def test_a_measure_that_always_has_a_value_has_one_in_an_empty_world(name):
    assert final_row(name, grid=8)[name] is not None


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_measure_either_takes_an_endless_world_or_refuses_it(name):
    if traits_of(name).needs_finite_grid:
        with pytest.raises(ca.CellautoError, match="finite grid"):
            final_row(name)
    else:
        assert final_row(name)["generation"] == 2


def test_any_other_name_has_the_default_traits():
    assert traits_of("my_own_function") == MeasureTraits()
