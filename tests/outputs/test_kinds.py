"""The table of output kinds, and the one declaration of each option."""

import subprocess
import sys
from pathlib import Path

import pytest

import cellauto as ca
from cellauto._outputs import recipes
from cellauto._outputs.kinds import KINDS, extensions_of, find_kind
from cellauto._outputs.options import Output, OutputOptions
from cellauto._patterns.saving import writable_formats


def test_type_checkers_know_every_option():
    assert ["path", *OutputOptions.__annotations__] == list(Output.keys)


def test_every_option_is_taken_by_some_kind_and_no_kind_takes_another():
    taken = {name for kinds in KINDS.values() for kind in kinds for name in kind.options}
    assert taken == Output.keys.keys() - {"path"}


@pytest.mark.parametrize("extension", extensions_of("run"))
def test_each_kind_writes_a_file_with_a_recipe_if_it_says_so(extension, here):
    path = ca.Simulation("glider").animate(f"a{extension}", 1).path
    if find_kind("run", extension).recipe:
        assert recipes.extract(path)["extension"] == extension
    else:
        assert b"cellauto-recipe" not in Path(path).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "shown", "unloaded"),
    [(["run", "--help"], "--max-bytes SIZE", "numpy"), (["--help"], "run", "cellauto._outputs")],
)
def test_help_loads_no_more_than_it_lists(arguments, shown, unloaded):
    program = (
        "import sys; from cellauto._cli.main import app;"
        f"app({arguments}, standalone_mode=False); assert {unloaded!r} not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0 and shown in done.stdout, done.stderr


def test_no_built_in_pattern_format_writes_an_extension_of_the_table():
    assert not set(writable_formats()) & set(extensions_of("run"))
