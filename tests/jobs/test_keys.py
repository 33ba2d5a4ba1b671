"""Keys set from the command line, and experiments given as mappings."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from support import cli, cli_json, frames_of

import cellauto as ca
from cellauto._engines.memory import parse_memory
from cellauto._outputs.options import Output

pytestmark = pytest.mark.usefixtures("here")

FILE = """seed: {soup: {size: 9}}
grid: 20x20
generations: 0
outputs: a.gif
"""


@pytest.mark.parametrize(
    ("assignment", "keys"),
    [
        ("seed.soup.density=0.2", {"seed": {"soup": {"size": 9, "density": 0.2}}}),
        ("Seed.0.at=[1, 2]", {"seed": {"soup": {"size": 9}, "at": [1, 2]}}),
        ("seed.1=block", {"seed": [{"soup": {"size": 9}}, "block"]}),
        ("grid.edges = dead", {"grid": {"size": 20, "edges": "dead"}}),
        ("outputs.window=null", {}),
        ("grid=null", {"grid": None}),
        ("rule=R2,C2,S6-9,B7-8", {"rule": "R2,C2,S6-9,B7-8"}),
        ("rule.birth=[2]", {"rule": {"birth": [2]}}),
        ("random-seed=7", {"random_seed": 7}),
        ("probes.My Box=0,0,9,9", {"probes": {"My Box": [0, 0, 9, 9]}}),
        ("outputs.scale=2", {"outputs": {"path": "a.gif", "scale": 2}}),
        (
            "outputs.0.palette=[red, '#00f']",
            {"outputs": {"path": "a.gif", "palette": ["red", "#00f"]}},
        ),
    ],
)
@pytest.mark.slow
def test_set_is_as_if_the_file_said_so(assignment, keys):
    Path("e.yaml").write_text(FILE)
    found = cli_json("run", "e.yaml", "--set", assignment, "-n", "12")
    written = ca.run_experiment(yaml.safe_load(FILE) | keys | {"generations": 12}, "written")
    assert (found["population"], found["probes"]) == (written.population, written.probes)
    assert np.array_equal(frames_of("a.gif"), frames_of("written/a.gif"))


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("generations", "give KEY=VALUE"),
        (
            "seed.soup.densty=1",
            "--set seed.soup.densty: unknown seed.0.soup key 'densty'. Did you",
        ),
        ("seed.soup.density=7", "--set seed.soup.density: the value is 7"),
        ("outputs.fps=3", "outputs has 2 items. Name one, as in outputs.0.fps"),
        ("outputs.5.fps=3", "outputs has no item 5"),
        ("generations.x=3", "which has no parts"),
        ("grid.size=[1,", "--set grid.size"),
        ("outputs.1.fps=3", "../b.gif lies outside"),
        ("outputs.2.fps=3", "--set outputs.2.fps (at outputs.2.path): the key `path` is needed"),
    ],
)
def test_a_mistake_is_placed(assignment, words):
    Path("e.yaml").write_text(FILE.replace("a.gif", "[a.gif, ../b.gif]"))
    result = cli("run", "e.yaml", "--set", assignment)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_mapping_may_hold_pythons_own_values_and_is_left_as_it_was(tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "a.rle"
    settings = {
        "seed": [ca.load_pattern("glider"), {"pattern": np.ones((2, 2)), "at": (20, 10)}],
        "rule": ca.Rule("HighLife"),
        "grid": ca.Grid(30, 20, "klein"),
        "generations": 8,
        "outputs": (path,),
    }
    assert ca.run_experiment(settings).population == 9
    assert "B36/S23:K30,20*" in path.read_text()
    assert settings["outputs"] == (path,)
    with pytest.raises(ca.CellautoError, match=r"the experiment, seed\[0\].rotat: unknown key"):
        ca.run_experiment({"seed": {"pattern": "glider", "rotat": 90}})


def test_an_array_in_a_mapping_stays_where_it_is():
    cells = np.pad(np.ones((1, 3)), ((0, 15), (0, 13)))
    result = ca.run_experiment({"seed": cells, "grid": ca.Grid(16, 16, "dead"), "generations": 2})
    assert result.population == 0


def test_a_file_that_set_names_is_found_from_here():
    Path("elsewhere").mkdir()
    Path("elsewhere/e.yaml").write_text("seed: glider")
    Path("here.rle").write_text("3o!")
    assert cli_json("run", "elsewhere/e.yaml", "--set", "seed=here.rle")["population"] == 3


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("vary: {generations: [500, 1,000]}", "Write 1000 for one"),
        ("vary: {generations: [500,1,000]}", "Write 1000 for one"),
        ("vary: {generations: [500, 2,500]}", "Write 2500 for one"),
        ("vary: {rule.noise: [0,5, 1]}", "Write 0.5 for one"),
        ("outputs: [{path: a.png, sheet: [0, 1,200]}]", "Write 1200 for one"),
        ("outputs: [{path: a.png, sheet: '5,1,000'}]", "Write 1000 for one"),
    ],
)
def test_a_comma_inside_a_number_in_a_list_is_refused(line, fix):
    Path("a.yaml").write_text(f"seed: block\n{line}")
    result = cli("run", "a.yaml")
    assert result.exit_code == 2 and "line 2" in result.stderr and fix in result.stderr


def test_lists_without_spaces_are_lists():
    Path("a.yaml").write_text(
        "seed: block\nvary: {generations: [5,100,'1,000']}\nprobes: {p: [0,0, 100,200]}"
    )
    assert [row["generation"] for row in cli_json("run", "a.yaml")["records"]] == [5, 100, 1000]


def test_a_message_names_an_item_as_set_takes_it():
    Path("a.yaml").write_text("seed: [block, {pattern: glider, at: [9, 9], rotate: 45}]")
    assert "seed[1]:" in cli("run", "a.yaml").stderr
    for key in ("seed[1].rotate", "seed.1.rotate"):
        assert cli_json("run", "a.yaml", "--set", f"{key}=90")["population"] == 9


@pytest.mark.parametrize(("text", "size"), [("2MB", 2 * 10**6), ("2MiB", 2**21), ("64kb", 64_000)])
def test_a_unit_means_the_same_for_memory_as_for_files(text, size):
    assert (
        parse_memory(text) == Output.checked({"path": "a.gif", "max_bytes": text}).max_bytes == size
    )
