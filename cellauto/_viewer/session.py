"""What the viewer shows, and what each of the page's commands does to it."""

import base64
import binascii
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from cellauto._analysis.classify.compare import classify
from cellauto._core.grid import grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._jobs.run.starting import uploaded_worlds
from cellauto._jobs.sources import is_experiment
from cellauto._objects.identify import facts_of, identity_of
from cellauto._outputs.render.camera import View
from cellauto._patterns.catalogue import named_patterns
from cellauto._patterns.loading import pattern_from_bytes
from cellauto._rules.catalogue import named_rules
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.parameters import base_definition, noise_and_synchrony, with_parameters
from cellauto._rules.parsing import parse_rule
from cellauto._rules.spelling import mentions_rule_path, split_spelling
from cellauto._simulation.simulation import Simulation
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.files import gunzipped
from cellauto._viewer import commands, editing, exports
from cellauto._viewer.editor import Editor
from cellauto._viewer.pictures import extent, picture, within_grid
from cellauto._viewer.player import Player
from cellauto._viewer.rule_facts import rule_facts
from cellauto._viewer.workbench import Workbench

_STEPPING_A_FRAME = 0.015  # seconds
_WORTH_PACKING = 2**14  # cells; a larger two-state frame goes as bits
_IDENTIFY_WITHIN = 40_000  # generations
_MOST_PREVIEWED = 5000  # cells
_HOW_TO_ADD = "This is a new world. To add it to the last one instead, press Undo and then Paste."
_ONLY_LOOK = {
    "hello",
    "state",
    "status",
    "frame",
    "copy",
    "preview",
    "identify",
    "classify",
    "save",
    "cancel",
}


@dataclass(frozen=True, slots=True)
class Reply:
    about: dict[str, Any]
    data: bytes = b""


Slow = Callable[[], Reply]  # work that needs nothing more from the session


class Session:
    """The page asks for each frame, so a slow page gets fewer frames rather than a queue."""

    def __init__(self, *seeds: Pattern, random_seed: int = 0) -> None:
        self._bench = Workbench(seeds, random_seed)
        self._timeline, self._player = self._bench.timeline, Player(self._bench.timeline)
        self._edition = secrets.randbits(40)  # rises with each change, so that any page can tell
        self._editor = Editor(self._bench)
        self._filming = exports.Filming(ended=True)

    @property
    def _now(self) -> Pattern:
        return self._bench.now[0]

    def handle(self, command: Any) -> Reply | Slow:
        self._edition += command.do not in _ONLY_LOOK
        try:
            reply: Reply | Slow | None = getattr(self, f"_{command.do}")(command)
        except CellautoError:
            if command.do == "frame":  # it would only fail again
                self._player.stop()
            raise
        return reply or self._state()

    def _state(self, command: commands.Plain | None = None, **extra: Any) -> Reply:
        grid, rules = self._now.grid, list(map(rule_facts, self._bench.now))
        if grid and grid.height != 1:
            rules[0]["about"] += (
                f" It runs on a {grid_in_words(grid)}; add :T0,0 for the infinite plane."
            )
        about = {
            "kind": "state",
            "edition": self._edition,
            "rules": rules,
            "grid": grid and [grid.width, grid.height],
            "playing": self._player.playing,
            "speed": self._player.speed,
            "copied": self._editor.copied is not None,
            "can": {"undo": bool(self._bench.done), "redo": bool(self._bench.undone)},
        }
        return Reply(about | extra)

    def _status(self, command: commands.Plain) -> Reply:
        saving = None if self._filming.ended else self._filming.share
        return Reply({"kind": "status", "edition": self._edition, "saving": saving})

    def _hello(self, command: commands.Plain) -> Reply:
        rules = [{"name": entry.name, "rule": entry.rule} for entry in named_rules()]
        patterns = [{"name": entry.name, "kind": entry.kind} for entry in named_patterns()]
        return self._state(catalogue={"rules": rules, "patterns": patterns}, fit=True)

    def _frame(self, command: commands.Frame) -> Reply:
        self._player.pass_time()
        timeline, first = self._timeline, self._timeline.worlds[0]
        timeline.catch_up(_STEPPING_A_FRAME)
        view = View(command.x, command.y, command.columns, command.rows, 1, 1 << command.level)
        view = within_grid(view, first)
        about: dict[str, Any] = {
            "kind": "frame",
            "x": view.x,
            "y": view.y,
            "columns": view.width,
            "rows": view.height,
            "level": command.level,
            "generation": str(first.sim.generation),
            "span": [str(timeline.earliest), str(timeline.furthest)],
            "populations": [str(world.sim.population) for world in timeline.worlds],
            "extent": (box := extent(first)) and [float(max(-1e15, min(n, 1e15))) for n in box],
            "engine": first.sim.engine,
            "busy": timeline.busy,
        }
        cells = np.stack([picture(world, view) for world in timeline.worlds])
        about["packed"] = bool(cells.size > _WORTH_PACKING and cells.max() <= 1)
        return Reply(
            about, (np.packbits(cells, bitorder="little") if about["packed"] else cells).tobytes()
        )

    def _play(self, command: commands.Play) -> None:
        self._player.stop()
        if command.speed != 0:
            self._player.play(command.speed)

    def _pace(self, command: commands.Play) -> None:
        if self._player.playing:
            self._play(command)
        elif command.speed != 0:
            self._player.speed = command.speed

    def _travel(self, generation: int) -> None:
        self._player.playing = False
        self._bench.travel(generation)

    def _step(self, command: commands.Step) -> None:
        self._travel(self._timeline.target + command.by)

    def _goto(self, command: commands.GoTo) -> None:
        self._travel(command.generation)

    def _reset(self, command: commands.Plain) -> None:
        self._travel(self._timeline.seeds[0].generation)

    def _undo(self, command: commands.Plain) -> Reply:
        self._player.playing, before = False, self._now
        (self._bench.undo if command.do == "undo" else self._bench.redo)()
        return self._state(fit=self._now.grid != before.grid, deselect=True)

    _redo = _undo

    def _paint(self, command: commands.Paint) -> None:
        self._editor.paint(command)

    def _preview(self, command: commands.Stamp) -> Reply:
        cells = islice(self._editor.placed(command).cells(), _MOST_PREVIEWED)
        return Reply({"kind": "preview", "cells": [[x, y] for x, y, _ in cells]})

    def _stamp(self, command: commands.Stamp) -> Reply | None:
        stamp, world = self._editor.stamp_for(command.name), self._bench.world(command.pane)
        if command.name and stamp._plane.store.top_state >= world._running_rule.states:
            return self._open(stamp, "That pattern has a rule of its own, so it is a new world.")
        self._editor.stamp(command)
        return None

    def _copy(self, command: commands.OnSelection) -> Reply:
        self._editor.copy(command)
        if command.do == "cut":
            self._erase(command)
        return Reply({"kind": "text", "text": self._editor.copied_text})

    _cut = _copy

    def _erase(self, command: commands.OnSelection) -> None:
        self._editor.erase(command)

    def _move(self, command: commands.Move) -> Reply:
        return self._state(selection=self._editor.move(command))

    def _clear(self, command: commands.Plain) -> None:
        self._player.playing = False
        self._bench.start_again(editing.cleared(self._now))

    def _soup(self, command: commands.Soup) -> None:
        soup = editing.with_soup(self._now, command.box, command.density, secrets.randbits(32))
        self._bench.start_again(soup)

    def _load(self, command: commands.Load) -> Reply:
        try:
            data = base64.b64decode(command.base64)
        except (binascii.Error, ValueError):
            raise CellautoError("the file did not arrive whole. Open it again.") from None
        if command.pasted and data.split() == self._editor.copied_text.encode().split():
            return self._state(paste=True)
        if is_experiment(command.name):
            return self._open_experiment(data, command.name)
        current = self._now._rule
        pattern = pattern_from_bytes(gunzipped(data), command.name, current, overrides=False)
        displaces = command.pasted and self._now.population
        if command.pasted:
            self._editor.copied = pattern
        return self._open(pattern, _HOW_TO_ADD if displaces else "")

    def _open_experiment(self, content: bytes, name: str) -> Reply:
        experiment, sims = uploaded_worlds(content, name)
        self._bench.open(tuple(sim.pattern for sim in sims), experiment.random_seed)
        self._player.playing = False
        note = f"Of its {len(sims)} worlds, these are the first two." if sims[2:] else ""
        return self._state(fit=True, note=note)

    def _open(self, pattern: Pattern, note: str = "") -> Reply:
        pattern = replace(pattern, _rule=pattern._rule or self._now._rule)
        pattern, note = editing.with_room(pattern, note)
        random_seed = pattern._random_seed
        if random_seed is None or random_seed == self._timeline.random_seed:
            self._bench.start_again(pattern)
        else:  # a saved run goes on with its own draws
            self._bench.open((pattern,), random_seed)
        self._player.playing = False
        return self._state(fit=True, note=note)

    def _rule(self, command: commands.SetRule) -> Reply:
        if mentions_rule_path(command.text):
            raise CellautoError("the page cannot open files. Name the rule without its extension.")
        if command.second:
            self._bench.set_second(parse_rule(command.text) if command.text.strip() else None)
            return self._state(accepted=True)
        # Without a suffix the grid stays; `:T0,0` asks for the infinite plane.
        return self._use(parse_rule(command.text), not split_spelling(command.text).suffix)

    def _use(self, rule: Rule, keep_grid: bool = True) -> Reply:
        before, *others = self._bench.now
        changed = editing.under_rule(before if keep_grid else replace(before, grid=None), rule)
        pattern, note = editing.with_room(*changed)
        self._bench.put(pattern, *others)
        if len(self._bench.now) <= len(others):
            note += " The second rule cannot share this grid, and was closed."
        fit = pattern.grid != before.grid or "1-D" in note
        return self._state(note=note, fit=fit, accepted=True)

    def _toggle(self, command: commands.Toggle) -> Reply:
        rule = self._now._running_rule
        if not isinstance(definition := base_definition(rule), Totalistic):
            raise CellautoError("this rule has no birth and survival counts to toggle.")
        changed: dict[str, Any] = {
            command.part: Counts.of({*getattr(definition, command.part)} ^ {command.count})
        }
        chance = noise_and_synchrony(rule._definition)
        return self._use(Rule(with_parameters(replace(definition, **changed), chance)))

    def _parameter(self, command: commands.SetParameter) -> Reply:
        definition = self._now._running_rule._definition
        with errors_at(short_repr(command.name)):
            return self._use(Rule(with_parameters(definition, {command.name: command.value})))

    def _identify(self, command: commands.OnSelection) -> Slow:
        start = Simulation(
            self._editor.selection(command).piece, random_seed=self._timeline.random_seed
        )
        about = {"kind": "answer", "edition": self._edition}

        def answer() -> Reply:
            facts = facts_of(identity_of(start, _IDENTIFY_WITHIN)).items()
            return Reply(about | {"text": "\n".join(f"{k}: {v}" for k, v in facts)})

        return answer

    def _classify(self, command: commands.Plain) -> Slow:
        rules = [each._running_rule for each in self._bench.now]
        about = {"kind": "answer", "rules": [rule_facts(w)["text"] for w in self._bench.now]}

        def verdicts() -> Reply:
            lines = (f"{r.rule} ({r.verdict}): {r.reason}" for r in map(classify, rules))
            return Reply(about | {"text": "\n".join(lines)})

        return verdicts

    def _save(self, command: commands.Save) -> Reply | Slow:
        reached, random_seed = self._now.generation, self._timeline.random_seed
        runs = [exports.Run(seed, reached, random_seed) for seed in self._timeline.seeds]
        if command.kind == "yaml":
            name, data = exports.experiment(runs, command.box)
            return Reply({"kind": "file", "name": name}, data)
        self._filming.cancelled = True  # one film at a time
        self._filming = filming = exports.Filming()
        about = {"kind": "file", "name": f"viewed.{command.kind}"}
        return lambda: Reply(about, filming.film(runs, command.box, command.kind))

    def _cancel(self, command: commands.Plain) -> None:
        self._filming.cancelled = True
