"""Helpers that several test files share."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import cellauto as ca
from cellauto._core.world import as_engine_seed
from cellauto._engines.byte_tiles import start_byte_world
from cellauto._engines.simd.numpy_steps import numpy_stepper
from cellauto._engines.simd.world import SimdWorld
from cellauto._support.golly import golly_folder

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
PROGRAM = [sys.executable, "-m", "cellauto"]
GOLLY = golly_folder()

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")
needs_golly = pytest.mark.skipif(
    GOLLY is None or shutil.which("bgolly") is None,
    reason="needs Golly's bgolly and pattern collection (apt install golly)",
)

# "simd" picks its path by the size of the job, so tests force each of the two.
PATHS = ["convolution", "numpy", "kernels"]


def examples(count):
    """Hypothesis settings for `count` examples in the quick profile, scaled up in longer ones."""
    scale = settings().max_examples / settings.get_profile("quick").max_examples
    return settings(max_examples=round(count * scale))


def cases(name):
    """The test cases in tests/cases/<name>.json."""
    return json.loads((ROOT / "tests" / "cases" / f"{name}.json").read_text(encoding="utf-8"))


def simulate(pattern, path, **settings):
    """A simulation on an engine, or on `simd` forced to use "numpy" or "kernels" throughout."""
    if path not in ("numpy", "kernels"):
        return ca.Simulation(pattern, engine=path, **settings)
    sim = ca.Simulation(pattern, engine="simd", **settings)
    job = sim._job
    seed = as_engine_seed(sim.pattern, sim.grid)
    if path == "numpy":
        sim._world = start_byte_world(job, seed, numpy_stepper(job.form))
    else:
        sim._world = SimdWorld(job, seed, compiled=True)
    return sim


def at_origin(pattern):
    """The cells as [x, y, state] in reading order, with their box moved to (0, 0)."""
    x0, y0 = pattern.box[:2] if pattern.box else (0, 0)
    return [[x - x0, y - y0, state] for x, y, state in pattern.cells()]


def digest(pattern):
    """A short hash of the cells, which ignores their position."""
    text = "".join(f"{x},{y},{state};" for x, y, state in at_origin(pattern))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def run_in_golly(source, generations, target, algorithm="QuickLife", rules=None):
    """Step a file with bgolly, and load what it writes."""
    folder = rules or GOLLY / "Rules"
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-s", f"{folder}/", "-m", str(generations)]
    subprocess.run([*command, "-o", target, source], check=True, capture_output=True, timeout=120)
    return ca.load_pattern(target)


def cli(*arguments):
    """Run the command line in this process."""
    from click.testing import CliRunner

    from cellauto._cli.main import app

    return CliRunner().invoke(app, [str(a) for a in arguments], catch_exceptions=False)


def cli_json(*arguments):
    """Run a command with --json, check that it succeeds, and return what it prints, parsed."""
    result = cli(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def frames_of(path):
    """Every frame of a GIF or PNG, as RGB."""
    import numpy as np
    from PIL import Image, ImageSequence

    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]
