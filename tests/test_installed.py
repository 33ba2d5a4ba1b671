"""The built wheel outside the checkout, with the sample plugin and a broken one beside it."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

import cellauto as ca

pytestmark = pytest.mark.slow

KERNELS = "cellauto/_engines/__pycache__/kernels"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A function that runs Python with only the installed copies of the packages in reach."""
    site, work = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
    ]
    subprocess.run([*pip, "--target", site, ROOT, ROOT / "examples" / "plugin"], check=True)
    if (kernels := ROOT / KERNELS).exists():  # which would take most of a minute to compile again
        shutil.copytree(kernels, site / KERNELS)

    def python(*arguments, also=None):
        path = os.pathsep.join(str(folder) for folder in (site, also) if folder)
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=work,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done

    assert str(site) in python("-c", "import cellauto; print(cellauto.__file__)").stdout
    assert (site / "cellauto" / "py.typed").exists()
    python.work = work
    return python


def run(installed, *arguments):
    return json.loads(installed("-m", "cellauto", "run", *arguments, "--json").stdout)


def test_examples_and_rules_ship_in_the_wheel(installed):
    assert run(installed, "gosper-gun.yaml", "--rule", "Life", "-n", "30")["population"] == 41


def test_each_kind_of_plugin_works_in_an_experiment(installed):
    (installed.work / "e.yaml").write_text(
        "rule: B3/S23\nneighbourhood: {shape: knight, radius: 2}\ngrid: 20x20\nseed: soup\n"
        "generations: 3\nengine: roll\nmeasures: fullness\noutputs: [a.svg, a.json]"
    )
    rolled = run(installed, "e.yaml")
    assert rolled["engine"] == "roll"
    assert rolled["population"] == run(installed, "e.yaml", "--engine", "simd")["population"] > 0
    assert (installed.work / "a.svg").read_text().count("z") == rolled["population"]
    width, height = rolled["box"][2:]
    assert rolled["records"][0]["fullness"] == rolled["population"] / (width * height)
    again = run(installed, "a.json", "-n", "0")
    assert (again["rule"], again["box"]) == (rolled["rule"], rolled["box"])
    assert run(installed, "soup", "--rule", "cyclic3", "--grid", "9x9")["rule"] == "Cyclic3"


def test_the_sample_engine_passes_the_conformance_tests(installed):
    code = "from cellauto_sample_plugin import *; print(plugin.check_engine(roll_engine))"
    assert int(installed("-c", code).stdout) > 10


def test_a_broken_plugin_is_named_and_spares_the_rest(installed, tmp_path):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text(
        "[cellauto.families]\nabsent = no_such_module:x\nraising = broken\nhollow = json\n"
    )
    (tmp_path / "broken.py").write_text("def parse(rule): 1 / 0")
    done = installed("-m", "cellauto", "run", "block", "--rule", "Cyclic4", "--json", also=tmp_path)
    assert json.loads(done.stdout)["rule"] == "Cyclic4"
    for name in ("absent", "raising", "hollow"):
        assert done.stderr.count(f"broken rule family plugin {name}") == 1


COUNTING = """
import cellauto as ca, cellauto_sample_plugin as sample
steps, advance = [], sample.RollWorld.advance
sample.RollWorld.advance = lambda world, n: steps.append(1) or advance(world, n)
rules, small = ["Life", "Seeds", "Maze", "HighLife"], dict(size=11, generations=20, soups=2)
rolled = ca.compare(rules, engine="roll", **small)
assert steps and rolled == ca.compare(rules, **small)
steps.clear()
swept = ca.sweep(rules, engine="roll", workers=1, **small)
assert steps and swept.records() == [row | {"format": 2} for row in rolled.records()]
"""


def test_plugin_engines_and_exporters_serve_compare_and_sweep(installed):
    installed("-c", COUNTING)
    for command in ("compare", "sweep"):
        flags = "--size", "11", "-n", "20", "--engine", "roll", "-o", f"{command}.svg"
        installed("-m", "cellauto", command, "B/S012345678", "Life", *flags)
        squares = (installed.work / f"{command}.svg").read_text().count("z")
        assert squares == ca.soup(11, 11).population
