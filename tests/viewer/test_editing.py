"""The viewer's commands, without a server or a page."""

import base64
import json
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import cli_json

import cellauto as ca

pytest.importorskip("pydantic", reason="needs the view extra")

from cellauto._jobs.opening import examples
from cellauto._jobs.run.starting import start_from_source
from cellauto._support import limits
from cellauto._viewer.commands import read_command
from cellauto._viewer.session import Reply, ViewerSession

pytestmark = pytest.mark.usefixtures("here")

AREA = {"x": -20, "y": -20, "width": 40, "height": 40}
VIEW = {"x": 0, "y": 0, "columns": 4, "rows": 4, "level": 0}


class Person:
    def __init__(self, *seeds):
        self.session = ViewerSession(*(seeds or [ca.Simulation("!").pattern]))

    def ask(self, do, **details):
        reply = self.session.handle(read_command(json.dumps({"do": do, **details})))
        while do != "frame" and self.ask("frame", **VIEW)["busy"]:
            pass
        reply = reply if isinstance(reply, Reply) else reply()
        return reply.header | {"data": reply.data}

    @property
    def worlds(self):
        return [facts(world.sim.pattern) for world in self.session._timeline.worlds]

    def cells(self, pane=0):
        return self.worlds[pane][0]


def facts(pattern):
    return pattern, pattern.rule, pattern.grid, pattern.generation


def command(do, **details):
    return st.fixed_dictionaries({"do": st.just(do), **details})


place, pane = st.integers(-6, 14), st.integers(0, 1)
rule = st.sampled_from(
    ["Life", "Brian's Brain", "B2/S34H", "Rule 30", "Life:T12,12", "Life synchrony=0.5", "BBM", ""]
)
area = st.fixed_dictionaries({"x": place, "y": place, "width": st.just(9), "height": st.just(7)})
turns = st.integers(0, 5)
COMMANDS = st.one_of(
    command("paint", points=st.lists(st.tuples(place, place), min_size=1), state=pane, pane=pane),
    command("stamp", name=st.sampled_from(["acorn", ""]), x=place, y=place, turns=turns, pane=pane),
    command("move", area=area, dx=place, turns=turns, flip=st.booleans(), pane=pane),
    command("cut", area=area, pane=pane),
    command("rule", text=rule, second=st.booleans()),
    command("step", by=st.integers(-4, 6)),
    st.sampled_from([{"do": do} for do in ("undo", "redo", "reset", "clear")]),
    st.just({"do": "soup", "x": 0, "y": 0, "width": 9, "height": 9, "density": 0.5}),
)
STEP = {"do": "step", "by": 3}
LIFE_BESIDE = {"do": "rule", "text": "Life", "second": True}


@settings(max_examples=40, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.lists(COMMANDS, min_size=4, max_size=12))
@example([{"do": "rule", "text": "Brian's Brain"}, STEP, LIFE_BESIDE, STEP])
@example([STEP, LIFE_BESIDE | {"text": "Seeds"}, {"do": "step", "by": -1}])
def test_what_is_saved_ends_on_what_was_shown_and_every_change_can_be_undone(commands):
    person = Person(ca.Simulation("r-pentomino").pattern)
    for given_command in commands:
        before, steps = person.worlds, len(person.session._history.undo_stack)
        try:
            person.ask(**given_command)
        except ca.CellautoError:
            assert person.worlds == before
            continue
        after, recorded = person.worlds, len(person.session._history.undo_stack) > steps
        if recorded:
            person.ask("undo")
            assert person.worlds == before
            person.ask("redo")
            assert person.worlds == after
        assert recorded or after == before or given_command["do"] in ("step", "reset", "undo")
    Path("a.yaml").write_bytes(person.ask("save", kind="yaml", **AREA)["data"])
    experiment, sims = start_from_source("a.yaml", {})
    assert [facts(sim.advance(experiment.generations).pattern) for sim in sims] == person.worlds


def test_a_second_rule_is_rewound_with_the_first_and_drawn_on_alone():
    person = Person(ca.Simulation("acorn").pattern)
    person.ask("step", by=10)
    person.ask("rule", text="Seeds", second=True)
    person.ask("goto", generation=4)
    life, seeds = (ca.Simulation("acorn", r).advance(4).pattern for r in ("Life", "Seeds"))
    person.ask("paint", points=[[50, 50]], state=1, pane=1)
    assert [person.cells(0), person.cells(1)] == [life, seeds | ca.load_pattern("o!").moved(50, 50)]
    Path("a.yaml").write_bytes(person.ask("save", kind="yaml", **AREA)["data"])
    cli_json("run", "a.yaml")
    assert (
        Person(*(sim.pattern for sim in start_from_source("a.yaml", {})[1])).worlds == person.worlds
    )


def test_a_seed_too_large_for_an_experiment_file_is_saved_beside_it(monkeypatch):
    person = Person(ca.Simulation(ca.soup(64, 64)).pattern)
    person.ask("step", by=2)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "YAML_BYTES", limits.Limit("size", 1000, ""))
        saved = person.ask("save", kind="yaml", **AREA)
    zipfile.ZipFile(BytesIO(saved["data"])).extractall()
    cli_json("run", "viewed.yaml")
    assert ca.load_pattern("viewed.rle") == person.cells()


@pytest.mark.parametrize("rule", ["Life", "B2/S34H", "B4/S3456L", "BBM"])
def test_a_turned_or_flipped_selection_lives_the_same_life(rule):
    seed = ca.Simulation(ca.soup(7, 6, 0.5), rule).pattern
    for how in ({"turns": 1}, {"flip": True}, {"dx": 3}):
        person = Person(seed)
        person.ask("move", area=AREA, **how)
        assert person.cells() != seed
        person.ask("step", by=6)
        assert person.cells().population == ca.Simulation(seed).advance(6).population


def test_a_selection_is_identified_alone_and_is_never_pushed_off_a_grid():
    both = ca.load_pattern("block").moved(1, 1) | ca.load_pattern("glider").moved(9, 9)
    person = Person(ca.Simulation(both).pattern)
    corner = {"x": 0, "y": 0, "width": 5, "height": 5}
    assert "name: block" in person.ask("identify", area=corner)["text"]
    person.ask("rule", text="Life:T16,16")
    with pytest.raises(ca.CellautoError, match="off the grid"):
        person.ask("move", area=AREA, dx=12)


def test_a_film_can_be_cancelled():
    person = Person(ca.Simulation("acorn").pattern)
    work = person.session.handle(read_command(json.dumps({"do": "save", "kind": "gif", **AREA})))
    assert person.ask("status")["saving"] == 0
    person.ask("cancel")
    with pytest.raises(ca.CellautoError, match="cancelled"):
        work()
    assert person.ask("status")["saving"] is None


def test_a_wrong_value_is_refused_in_plain_words():
    with pytest.raises(ca.CellautoError, match=r"cannot use that state\. It must be less than"):
        Person().ask("paint", points=[[0, 0]], state=300)


@pytest.mark.parametrize(("rule", "turns"), [("Life", 4), ("B4/S3456L", 2), ("B2/S34H", 6)])
def test_a_selection_turned_full_circle_picks_up_nothing_and_does_not_creep(rule, turns):
    seed = ca.Simulation("2bo2$5o2$2bo!", rule).pattern
    person, box = Person(seed), (0, 2, 5, 1)
    for _ in range(turns):
        box = person.ask("move", area=dict(zip(AREA, box)), turns=1)["selection"]
    assert person.cells() == seed


def test_an_edit_that_changes_nothing_keeps_what_can_be_redone():
    person = Person()
    person.ask("paint", points=[[0, 0]], state=1)
    person.ask("undo")
    assert person.ask("erase", area=AREA)["can"] == {"undo": False, "redo": True}


def test_live_cells_become_full_under_lenia():
    person = Person(ca.Simulation("block").pattern)
    person.ask("rule", text="Lenia")
    person.ask("stamp", name="glider", x=9, y=9)
    assert [state for *_, state in person.cells().cells()] == [255] * 9


def test_a_stamp_is_the_catalogues_even_beside_a_file_of_its_name():
    Path("glider").write_text("3o!")
    person = Person()
    person.ask("stamp", name="glider", x=0, y=0)
    assert person.cells().population == 5


def opened(person, text, name="a.yaml", **details):
    content = text if isinstance(text, bytes) else text.encode()
    return person.ask("load", base64=base64.b64encode(content).decode(), name=name, **details)


@pytest.mark.parametrize(
    "example", [e for e in examples() if e.suffix == ".yaml"], ids=lambda e: e.name
)
def test_an_experiment_opens_from_the_page_as_from_the_command_line(example):
    person, content = Person(), example.read_bytes()
    if b"\nsweep:" in content:
        with pytest.raises(ca.CellautoError, match="describes a sweep"):
            opened(person, content)
    elif b"golly:" in content or b".rle\n" in content.split(b"outputs:")[0]:
        with pytest.raises(ca.CellautoError, match="needs other files"):
            opened(person, content)
    else:
        opened(person, content)
        sims = start_from_source(str(example), {})[1]
        assert person.worlds == Person(*(sim.pattern for sim in sims)).worlds


def test_an_opened_experiment_brings_its_random_seed_and_undo_takes_it_away():
    person = Person(ca.Simulation(seed := ca.soup(9, 9), "Life synchrony=0.5").pattern)
    person.ask("step", by=2)
    opened(person, "rule: Life synchrony=0.5\nseed: acorn\nrandom_seed: 7", "A.YML")
    for start, random_seed, then in (("acorn", 7, "undo"), (seed, 0, "state")):
        person.ask("goto", generation=9)
        sim = ca.Simulation(start, "Life synchrony=0.5", random_seed=random_seed)
        assert person.cells() == sim.advance(9).pattern
        person.ask(then)


@pytest.mark.parametrize(
    "text",
    [
        "seed: mine.rle",
        "seed: mine",
        "seed: absent.rle",
        "seed: [glider, {pattern: HERE/mine.rle}]",
        "rules: [Life, {rule: Seeds, seed: mine.rle}]",
        "rule: mine.yaml",
        'rule: {name: "mine\\x2eyaml"}',
        "rules: [Life, mine.yaml synchrony=0.5]",
    ],
)
def test_an_experiment_from_the_page_cannot_name_a_file(text, here):
    for name, content in {"mine.rle": "3o!", "mine": "3o!", "mine.yaml": "rule: Seeds"}.items():
        Path(name).write_text(content)
    with pytest.raises(ca.CellautoError, match=r"Run: cellauto view a\.yaml"):
        opened(
            Person(),
            text.replace("HERE", here.as_posix()) + "\nseed: glider" * text.startswith("rule"),
        )


def test_a_pattern_pasted_from_elsewhere_can_be_added_to_the_world_that_it_replaced():
    person = Person(ca.Simulation("block").pattern)
    assert "Undo and then Paste" in opened(person, "3o!", "", pasted=True)["note"]
    assert person.cells().population == 3
    person.ask("undo")
    person.ask("stamp", x=9, y=9)
    assert person.cells().population == 7


@pytest.mark.parametrize("rule", ["Lenia", "Ising", "Forest fire", "Critters"])
def test_a_rule_takes_each_parameter_at_its_least_and_refuses_what_is_out_of_bounds(rule):
    person = Person()
    for parameter in person.ask("rule", text=rule)["rules"][0]["parameters"]:
        name, (least, most) = parameter["name"], parameter["bounds"]
        person.ask("parameter", name=name, value=least)
        for value in (least - 1, most + 1):
            with pytest.raises(ca.CellautoError):
                person.ask("parameter", name=name, value=value)


def test_a_saved_run_goes_on_with_its_own_random_seed():
    sim = ca.Simulation(ca.soup(12, 12), "Life synchrony=0.7", (12, 12), random_seed=7).advance(3)
    person = Person()
    opened(person, sim.pattern.to_rle(), "a.rle")
    person.ask("step", by=1)
    assert person.cells() == sim.advance().pattern
