import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, cli, cli_json, frames_of

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")

PROGRAM = [sys.executable, "-m", "cellauto"]


def test_json_is_the_only_output():
    result = cli_json("run", "glider", "-n", "8", "-o", "a.rle")
    expected = {
        "rule": "B3/S23",
        "engine": "simd",
        "generation": 8,
        "population": 5,
        "box": [2, 2, 3, 3],
    }
    assert result.items() >= (expected | {"outputs": ["a.rle"]}).items()


def test_flags_override_the_file():
    Path("e.yaml").write_text(
        "seed: soup\nrule: Life\ngrid: 9x9\noutputs: [{path: a.gif, scale: 2}]"
    )
    flags = "--rule Seeds --grid 30x20 --edges dead -n 3 --engine convolution -o b.gif --out-dir o"
    result = cli_json("run", "e.yaml", *flags.split(), "--density", "1", "--every", "3")
    assert (result["rule"], result["engine"], result["population"]) == ("B2/S", "convolution", 0)
    assert [frame.shape for frame in frames_of("o/b.gif")] == [(40, 60, 3)] * 2
    assert not Path("o/a.gif").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run gosper-gnu.yaml", "gosper-gun.yaml"),
        ("run glider -n x", "--generations: "),
        ("run glider --grid 5y5", "--grid: "),
        ("run glider --rule B9/S", "--rule: "),
        ("run glider -o a.avi", "-o: "),
        ("run glider --fps 5", "needs an output"),
        ("run glider --memory 5", "unit"),
        ("explain B3/S2x", "^"),
        ("list rulez", "rules"),
    ],
)
def test_bad_input_exits_2(arguments, words):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("rules", "HighLife"),
        ("patterns", "acorn"),
        ("palettes", "fire"),
        ("engines", "simd"),
        ("measures", "density"),
        ("examples", "soup.yaml"),
        ("Neighborhoods", "moore"),
    ],
)
def test_list(kind, name):
    assert name in cli("list", kind).stdout
    assert name in [row["name"] for row in ca.catalogue(kind)]
    assert ca.catalogue(kind) == cli_json("list", kind)


def test_an_unknown_kind_of_catalogue_is_refused():
    with pytest.raises(ca.CellautoError, match=r"no list of 'rulez'.*rules"):
        ca.catalogue("rulez")


def test_changing_a_record_leaves_the_catalogue_alone():
    for record in ca.catalogue("rules"):
        record["aliases"].append("mine")
        if record["shares"]:
            record["shares"].clear()
    assert not any("mine" in record["aliases"] for record in ca.catalogue("rules"))
    assert "--shares" in ca.explain("Percolation")


def test_each_example_is_listed_with_its_title_and_its_kind_of_command():
    examples = {record["name"]: record for record in ca.catalogue("examples")}
    assert all(record["title"] for record in examples.values())
    assert examples["phase-diagram.yaml"]["command"] == "cellauto sweep phase-diagram.yaml"
    assert examples["life-ash.yaml"]["command"] == "cellauto run life-ash.yaml"
    assert examples["two_gliders.py"]["command"].startswith("python ")


@pytest.mark.parametrize(
    ("text", "flags", "suffix"),
    [
        ("seed: k.rle", "--grid 30x30", "K30*,30"),
        ("seed: k.rle\ngrid: {edges: klein}", "", "K20*,20"),
        ("seed: block\ngrid: {size: 9, shift: [3, 0]}", "--edges wrap", "T9+3,9"),
        ("seed: block\nrule: B3/S23:T20,20", "--edges dead", "P20,20"),
        ("seed: soup\nrule: Rule 110", "--grid 200", "T200,1"),
    ],
)
def test_changing_part_of_a_grid_keeps_the_rest(text, flags, suffix):
    Path("k.rle").write_text("x = 2, y = 2, rule = B3/S23:K20*,20\n2o$2o!")
    Path("e.yaml").write_text(text)
    cli_json("run", "e.yaml", "-n", "0", "-o", "out.rle", *flags.split())
    assert f":{suffix}\n" in Path("out.rle").read_text()


def test_identify():
    found = cli_json("identify", "xq4_153")
    assert (found["kind"], found["name"], found["speed"]) == ("spaceship", "glider", "c/4 diagonal")
    assert "1 glider a period" in cli("identify", "gosper-glider-gun").stdout


def test_explain():
    text = " ".join(cli("explain", "23/36").stdout.split())
    for words in ("B36/S23", "HighLife", "born with 3 or 6", "survives with 2 or 3", "# [.] #"):
        assert words in text


@pytest.mark.parametrize("rule", ["HighLife", "Critters", "Life:T9,9", "SIR"])
def test_explain_from_python_is_what_the_command_prints(rule):
    assert ca.explain(rule) + "\n" == cli("explain", rule).stdout


def test_explain_takes_a_rule_or_a_path():
    Path("mine.yaml").write_text("rule: B36/S23")
    assert ca.explain(ca.Rule("B36/S23")) == ca.explain(Path("mine.yaml")) == ca.explain("23/36")


def test_explain_offers_no_command_for_a_python_function():
    text = ca.explain(ca.parse_rule(lambda cell, neighbours: int(sum(neighbours) > 4)))
    assert "# [.] #" in text and "cellauto run" not in text


@pytest.mark.parametrize(
    "rule", ["Rule 30", "W30", "JvN29", "LifeHistory", "B2-a/S12", "Bosco", "Maze"]
)
def test_explain_gives_a_command_that_works(rule):
    import shlex

    command = shlex.split(cli_json("explain", rule)["command"])
    assert cli_json(*command[1:], "-n", "3")["outputs"] == command[-1:]


@pytest.mark.parametrize(  # the studies are run where their numbers are checked
    "name",
    sorted(p.name for p in (ROOT / "examples").glob("*.yaml") if b"\nvary:" not in p.read_bytes()),
)
@pytest.mark.slow
def test_examples_run_by_name(name):
    (command,) = (row["command"] for row in cli_json("list", "examples") if row["name"] == name)
    outputs = cli_json(*command.split()[1:], "-n", 30)["outputs"]
    assert outputs and all(Path(path).stat().st_size > 50 for path in outputs)


def test_arguments_reach_the_program_as_typed():
    text = subprocess.check_output([*PROGRAM, "run", "3o$$3o!", "-n", "0", "--json"], text=True)
    assert '"box": [0, 0, 3, 3]' in text


def test_the_shell_takes_the_command_from_explain():
    arguments = cli_json("explain", "Rule 30")["command"].removeprefix("cellauto")
    subprocess.run(f'"{sys.executable}" -m cellauto {arguments} -n 3', shell=True, check=True)


def test_the_example_script():
    text = subprocess.check_output(
        [sys.executable, ROOT / "examples" / "two_gliders.py"], text=True
    )
    assert "17 cells" in text
    assert len(frames_of("two-gliders.gif")) == 121


def test_a_plain_run_loads_no_module_that_it_does_not_need():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "run", "glider", "-n", "4"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "formats.rle" in imports
    for module in ("run.checkpoint", "formats.layout", "families.triangular", "jinja2", "scipy"):
        assert module not in imports


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    assert "run" in done.stdout
    assert not {"numpy", "rich"} & {
        line.split("|")[-1].strip() for line in done.stderr.splitlines()
    }


if os.name == "posix":

    @pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
    @pytest.mark.slow
    def test_an_interrupted_run_harms_no_earlier_file(stop, here):
        (here / "a.gif").write_bytes(b"earlier")
        process = subprocess.Popen(
            [*PROGRAM, "run", "soup", "--grid", "99x99", "-n", "1e5", "-o", "a.gif"]
        )
        while process.poll() is None and not any(p.stat().st_size for p in here.glob(".*")):
            time.sleep(0.02)
        process.send_signal(stop)
        assert process.wait(60) == 130
        assert [(p.name, p.read_bytes()) for p in here.iterdir()] == [("a.gif", b"earlier")]

    @pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a.csv", "a.rle", "a.png"])
    @pytest.mark.slow
    def test_a_full_disk_harms_no_earlier_file(name, here):
        import resource

        (here / name).write_bytes(b"earlier")
        done = subprocess.run(
            [*PROGRAM, "run", "soup", "--grid", "200x200", "-n", "60", "-o", name],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1
        assert f"could not write {name}" in done.stderr and "Traceback" not in done.stderr
        assert [(p.name, p.read_bytes()) for p in here.iterdir()] == [(name, b"earlier")]
