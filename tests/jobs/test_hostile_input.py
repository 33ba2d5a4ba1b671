"""Input past a limit is refused by name, and no experiment file ends in a traceback."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import cli

import cellauto as ca
from cellauto._engines.resources import Resources
from cellauto._jobs.kinds import job_kind
from cellauto._jobs.run.assembly import assemble_panels
from cellauto._jobs.run.model import Experiment
from cellauto._jobs.schema import schema
from cellauto._jobs.sweep.model import SweepExperiment
from cellauto._simulation import start
from cellauto._support.document import Document

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)
EXPLODING_TABLE = (
    "@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:permute\n"
    + "".join(f"var {v}={{{','.join(map(str, range(200)))}}}\n" for v in "abcd")
    + "0,a,a,b,b,c,c,d,d,1"
)

if os.name == "posix":

    @pytest.mark.parametrize(
        ("arguments", "content", "words"),
        [
            ("in.rle", lambda: gzip.compress(b"b" * 2**22) * 1000, "file size"),
            ("in.rle", lambda: gzip.compress(b"#C\n" * 2**20) * 40, "number of lines"),
            ("in.rle", lambda: gzip.compress(b"xp2_" + b"7" * 2**22), "apgcode"),
            ("glider --rule in.rule", lambda: b"@TABLE\n" + b"010001\n" * 2**20, "number of lines"),
            ("999999999999o!", None, "number of cells"),
            ("soup --grid 1e6x1e6", None, "grid or soup"),
            ("glider --grid 1e6x1e6", None, "grid or soup"),
            ("in.yaml", ALIAS_BOMB.encode, "aliases"),
            ("glider --rule in.rule", EXPLODING_TABLE.encode, "rule table"),
            ("glider -n 1e7 -o a.gif", None, "number of frames"),
            ("glider -n 9^999999999", None, "digits"),
        ],
    )
    @pytest.mark.slow
    def test_input_past_a_limit_is_refused_under_a_2_gb_cap(arguments, content, words, here):
        import resource

        if content:
            Path(next(word for word in arguments.split() if word.startswith("in."))).write_bytes(
                content()
            )
        done = subprocess.run(
            [sys.executable, "-m", "cellauto", "run", *arguments.split()],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 2 and words in done.stderr, done.stderr


def read(text):
    """Everything short of the run itself. True if it is a sound experiment."""
    try:
        document = Document.parse(text, "e.yaml")
        sweep = job_kind(document) == "sweep"
        with document.at():
            experiment = (SweepExperiment if sweep else Experiment).checked(document.data)
        if not sweep:
            assemble_panels(experiment, document, Resources())
    except ca.CellautoError as error:
        assert str(error)
        return False
    return True


KEYS = [*Experiment.keys, "sweep"]
INNER_KEYS = sorted(
    {
        key
        for model in schema()["$defs"].values()
        for key in model.get("anyOf", [model])[0]["properties"]
    }
)
WORDS = (
    "glider",
    "soup",
    "Life",
    "Rule 30",
    "/2/3",
    "B0/S",
    "x",
    "klein",
    "dead",
    "9x9",
    "a.gif",
    "o!",
    "endless",
    "0..1",
)
values = st.recursive(
    st.one_of(
        st.sampled_from(WORDS),
        st.integers(-3, 20),
        st.floats(-2, 40),
        st.text(max_size=6),
        st.none(),
        st.booleans(),
    ),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(INNER_KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)
SOUND = """seed:
  - {pattern: glider, at: [1, 2], rotate: 90}
  - soup: {size: 4}
grid: {size: [9, 9]}
outputs: [a.gif]
"""


@given(st.dictionaries(st.sampled_from(KEYS), values, max_size=3))
def test_any_settings_give_an_experiment_or_an_error(settings):
    read(yaml.safe_dump({"seed": "glider"} | settings))


@given(
    st.integers(0, len(SOUND)),
    st.integers(0, 4),
    st.text("[]{}:,-#&*!|>'\"\n\t ?%@`01x\0\ud7ff", max_size=4),
)
def test_any_slip_of_the_keyboard_gives_an_experiment_or_an_error(at, cut, typed):
    assert read(SOUND)
    read(SOUND[:at] + typed + SOUND[at + cut :])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: soup\ngenerations: settled\noutputs: {path: a.gif, scale: 9000}", "picture side"),
        ("seed: soup\nrules: [Life, Maze]\ngenerations: 1e7\noutputs: a.gif", "number of frames"),
        ("seed: [" + "{soup: {size: 20000}}," * 100 + "]", "grid or soup"),
    ],
)
def test_limits_are_checked_before_any_work(text, words, here, monkeypatch):
    monkeypatch.delattr(start, "_draw_soup")
    Path("e.yaml").write_text(text)
    with pytest.raises(ca.CellautoError, match=words):
        ca.run_experiment("e.yaml")


def test_indentation_pasted_from_a_web_page_is_indentation():
    pasted = Document.parse(SOUND.replace("\n  ", "\n\u00a0\u00a0"), "e.yaml")
    assert pasted.data == Document.parse(SOUND, "e.yaml").data


@pytest.mark.parametrize(
    ("name", "encoding", "words"),
    [("e.yaml.txt", "utf-8", r"\.yaml"), ("e.yaml", "utf-16-le", "as UTF-8")],
)
def test_an_experiment_saved_wrongly_gets_the_cause(name, encoding, words, here):
    Path(name).write_bytes(SOUND.encode(encoding))
    assert re.search(rf"\. .*{words}\.$", cli("run", name).stderr)
