"""What each of the page's commands does, and what is sent back.

The command {"do": "step"} goes to the method `_on_step`, and so on. A handler returns a `Reply`,
or a `DeferredReply` for slow work, or None to send the viewer's state. A reply's "kind" picks its
handler in the page's main.js.

Nothing runs in the background. The page asks for each frame, and the worlds advance while that is
answered, so a slow page gets fewer frames rather than a queue of them.

The handlers share out the work. `Timeline` runs the one or two worlds towards a target generation,
and `Player` moves that target on during play. `Editor` has the drawing tools, and `EditHistory`
records each change for undo. A stamp is a pattern that a click adds to the world.
"""

import base64
import binascii
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from cellauto._analysis.classify.compare import classify
from cellauto._core.grid import grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._jobs.opening import is_experiment
from cellauto._jobs.run.starting import start_from_upload
from cellauto._objects.identify import describe_identity, identify_simulation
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
from cellauto._viewer import commands
from cellauto._viewer.editor import Editor
from cellauto._viewer.exports import FilmExport, ViewedRun, experiment_file
from cellauto._viewer.frames import make_frame
from cellauto._viewer.history import EditHistory
from cellauto._viewer.player import Player
from cellauto._viewer.rule_facts import rule_facts, rule_text
from cellauto._viewer.world_edits import bound_if_needed, change_rule, empty_world, soup_world

_STEPPING_SECONDS_A_FRAME = 0.015
_MAX_IDENTIFY_GENERATIONS = 40_000
_MOST_PREVIEWED_CELLS = 5000
_HOW_TO_ADD = "This is a new world. To add it to the last one instead, press Undo and then Paste."
_READ_ONLY_ACTIONS = {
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
    """A message for the page: a header that goes as JSON, and any bytes of a frame or a file."""

    header: dict[str, Any]
    data: bytes = b""


# Slow work that ends in a reply. It runs in its own thread, so it must not touch the session.
DeferredReply = Callable[[], Reply]


class ViewerSession:
    """The state of one viewer, which all its tabs share."""

    def __init__(self, *seeds: Pattern, random_seed: int = 0) -> None:
        self._history = EditHistory(seeds, random_seed)
        self._timeline = self._history.timeline
        self._player = Player(self._timeline)
        self._editor = Editor(self._history)
        self._film = FilmExport(ended=True)  # the latest film to be saved; at first there is none
        # Rises with each change, so that a tab can tell when another tab has made one.
        self._revision = secrets.randbits(40)

    @property
    def _first_world(self) -> Pattern:
        return self._history.worlds[0]

    def handle(self, command: commands.PageCommand) -> Reply | DeferredReply:
        """Carry out a command."""
        if command.do not in _READ_ONLY_ACTIONS:
            self._revision += 1
        handler = getattr(self, f"_on_{command.do}")
        reply: Reply | DeferredReply | None = handler(command)
        return reply or self._state()

    def _state(self, **extras: Any) -> Reply:
        """All that the page's controls show, and any of these extras.

        - `note`: text to show the user.
        - `fit`: zoom to show the whole world.
        - `accepted`: the rule that was typed is now in use.
        - `selection`, `deselect`: move the selection to this box, or drop it.
        - `paste`: switch to stamping the clipboard.
        - `catalogue`: the named rules and patterns.
        """
        grid = self._first_world.grid
        rules = [rule_facts(world) for world in self._history.worlds]
        if grid and grid.height != 1:
            hint = f" It runs on a {grid_in_words(grid)}; add :T0,0 for the infinite plane."
            rules[0]["about"] += hint
        header = {
            "kind": "state",
            "revision": self._revision,
            "rules": rules,
            "grid": [grid.width, grid.height] if grid else None,
            "playing": self._player.playing,
            "speed": self._player.speed,
            "copied": self._editor.clipboard is not None,
            "can": {"undo": bool(self._history.undo_stack), "redo": bool(self._history.redo_stack)},
        }
        return Reply(header | extras)

    # Looking

    def _on_hello(self, command: commands.SimpleCommand) -> Reply:
        rules = [{"name": entry.name, "rule": entry.rule} for entry in named_rules()]
        patterns = [{"name": entry.name, "kind": entry.kind} for entry in named_patterns()]
        return self._state(catalogue={"rules": rules, "patterns": patterns}, fit=True)

    def _on_state(self, command: commands.SimpleCommand) -> Reply:
        return self._state()

    def _on_status(self, command: commands.SimpleCommand) -> Reply:
        """Answer a tab's regular poll with the revision, and the progress of any film export."""
        saving = None if self._film.ended else self._film.share_done
        return Reply({"kind": "status", "revision": self._revision, "saving": saving})

    def _on_frame(self, command: commands.FrameCommand) -> Reply:
        try:
            self._player.tick()
            self._timeline.catch_up(_STEPPING_SECONDS_A_FRAME)
            return Reply(*make_frame(self._timeline, command))
        except CellautoError:
            self._player.stop()  # the next frame would only fail again
            raise

    # Moving in time

    def _on_play(self, command: commands.SpeedCommand) -> None:
        self._player.stop()
        if command.speed != 0:
            self._player.play(command.speed)

    def _on_pace(self, command: commands.SpeedCommand) -> None:
        if self._player.playing:
            self._on_play(command)
        elif command.speed != 0:
            self._player.speed = command.speed

    def _on_step(self, command: commands.StepCommand) -> None:
        self._pause_at(self._timeline.target + command.by)

    def _on_goto(self, command: commands.GoToCommand) -> None:
        self._pause_at(command.generation)

    def _on_reset(self, command: commands.SimpleCommand) -> None:
        self._pause_at(self._timeline.seeds[0].generation)

    def _pause_at(self, generation: int) -> None:
        self._player.playing = False
        self._history.go_to(generation)

    def _on_undo(self, command: commands.SimpleCommand) -> Reply:
        return self._step_history(self._history.undo)

    def _on_redo(self, command: commands.SimpleCommand) -> Reply:
        return self._step_history(self._history.redo)

    def _step_history(self, undo_or_redo: Callable[[], None]) -> Reply:
        self._player.playing = False
        old_grid = self._first_world.grid
        undo_or_redo()
        return self._state(fit=self._first_world.grid != old_grid, deselect=True)

    # Editing cells

    def _on_paint(self, command: commands.PaintCommand) -> None:
        self._editor.paint(command)

    def _on_preview(self, command: commands.StampCommand) -> Reply:
        cells = islice(self._editor.place_stamp(command).cells(), _MOST_PREVIEWED_CELLS)
        return Reply({"kind": "preview", "cells": [[x, y] for x, y, _ in cells]})

    def _on_stamp(self, command: commands.StampCommand) -> Reply:
        stamp = self._editor.find_stamp(command.name)
        rule = self._history.world(command.pane)._running_rule
        # A catalogue pattern with states that this rule lacks cannot be added to this world.
        if command.name and stamp._plane.store.top_state >= rule.states:
            note = "That pattern has a rule of its own, so it is a new world."
            return self._open_pattern(stamp, note)
        self._editor.stamp(command)
        return self._state()

    def _on_copy(self, command: commands.SelectionCommand) -> Reply:
        self._editor.copy(command)
        return Reply({"kind": "text", "text": self._editor.clipboard_text})

    def _on_cut(self, command: commands.SelectionCommand) -> Reply:
        reply = self._on_copy(command)
        self._editor.erase(command)
        return reply

    def _on_erase(self, command: commands.SelectionCommand) -> None:
        self._editor.erase(command)

    def _on_move(self, command: commands.MoveCommand) -> Reply:
        box = self._editor.move(command)
        return self._state(selection=box)

    # Starting a new world

    def _on_clear(self, command: commands.SimpleCommand) -> None:
        self._player.playing = False
        self._history.start_again(empty_world(self._first_world))

    def _on_soup(self, command: commands.SoupCommand) -> None:
        soup = soup_world(self._first_world, command.box, command.density, secrets.randbits(32))
        self._history.start_again(soup)

    def _on_load(self, command: commands.LoadCommand) -> Reply:
        try:
            content = base64.b64decode(command.base64)
        except (binascii.Error, ValueError):
            raise CellautoError("the file did not arrive whole. Open it again.") from None
        # The system's clipboard may change line endings, so white space is ignored.
        if command.pasted and content.split() == self._editor.clipboard_text.encode().split():
            return self._state(paste=True)
        if is_experiment(command.name):
            return self._open_experiment(content, command.name)
        rule = self._first_world._rule
        pattern = pattern_from_bytes(gunzipped(content), command.name, rule, overrides=False)
        if command.pasted:
            self._editor.clipboard = pattern
        replaces_cells = command.pasted and self._first_world.population
        return self._open_pattern(pattern, _HOW_TO_ADD if replaces_cells else "")

    def _open_experiment(self, content: bytes, name: str) -> Reply:
        experiment, sims = start_from_upload(content, name)
        self._history.open(tuple(sim.pattern for sim in sims), experiment.random_seed)
        self._player.playing = False
        note = f"Of its {len(sims)} worlds, these are the first two." if len(sims) > 2 else ""
        return self._state(fit=True, note=note)

    def _open_pattern(self, pattern: Pattern, note: str) -> Reply:
        """Start again from a pattern, under its own rule if it has one."""
        pattern = replace(pattern, _rule=pattern._rule or self._first_world._rule)
        pattern, note = bound_if_needed(pattern, note)
        random_seed = pattern._random_seed
        if random_seed is None or random_seed == self._timeline.random_seed:
            self._history.start_again(pattern)
        else:  # a saved stochastic run goes on with its own random seed
            self._history.open((pattern,), random_seed)
        self._player.playing = False
        return self._state(fit=True, note=note)

    # Changing the rule

    def _on_rule(self, command: commands.RuleCommand) -> Reply:
        if mentions_rule_path(command.text):
            raise CellautoError("the page cannot open files. Name the rule without its extension.")
        if command.second:
            rule = parse_rule(command.text) if command.text.strip() else None
            self._history.set_second_rule(rule)
            return self._state(accepted=True)
        rule = parse_rule(command.text)
        # Without a suffix the grid stays; `:T0,0` asks for the infinite plane.
        return self._set_first_rule(rule, keep_grid=not split_spelling(command.text).suffix)

    def _on_toggle(self, command: commands.ToggleCommand) -> Reply:
        rule = self._first_world._running_rule
        definition = base_definition(rule)
        if not isinstance(definition, Totalistic):
            raise CellautoError("this rule has no birth and survival counts to toggle.")
        counts = set(getattr(definition, command.part)) ^ {command.count}  # add it or remove it
        change: dict[str, Any] = {command.part: Counts.of(counts)}
        toggled = replace(definition, **change)
        parameters = noise_and_synchrony(rule._definition)
        return self._set_first_rule(Rule(with_parameters(toggled, parameters)))

    def _on_parameter(self, command: commands.ParameterCommand) -> Reply:
        definition = self._first_world._running_rule._definition
        with errors_at(short_repr(command.name)):
            changed = with_parameters(definition, {command.name: command.value})
            return self._set_first_rule(Rule(changed))

    def _set_first_rule(self, rule: Rule, keep_grid: bool = True) -> Reply:
        old, *others = self._history.worlds
        new, note = change_rule(old if keep_grid else replace(old, grid=None), rule)
        new, note = bound_if_needed(new, note)
        self._history.set_worlds(new, *others)
        if others and len(self._history.worlds) == 1:
            note += " The second rule cannot share this grid, and was closed."
        became_one_row = rule.one_dimensional and not old._running_rule.one_dimensional
        return self._state(note=note, fit=new.grid != old.grid or became_one_row, accepted=True)

    # Slow work. An answer names the revision or the rules that it is about, so that the page can
    # drop one that is outdated.

    def _on_identify(self, command: commands.SelectionCommand) -> DeferredReply:
        piece = self._editor.select(command).piece
        sim = Simulation(piece, random_seed=self._timeline.random_seed)
        revision = self._revision

        def answer() -> Reply:
            facts = describe_identity(identify_simulation(sim, _MAX_IDENTIFY_GENERATIONS))
            text = "\n".join(f"{label}: {value}" for label, value in facts.items())
            return Reply({"kind": "answer", "revision": revision, "text": text})

        return answer

    def _on_classify(self, command: commands.SimpleCommand) -> DeferredReply:
        rules = [world._running_rule for world in self._history.worlds]

        def answer() -> Reply:
            results = map(classify, rules)
            text = "\n".join(f"{found.rule} ({found.verdict}): {found.reason}" for found in results)
            return Reply({"kind": "answer", "rules": list(map(rule_text, rules)), "text": text})

        return answer

    def _on_save(self, command: commands.SaveCommand) -> Reply | DeferredReply:
        seeds = self._timeline.seeds
        generations = self._timeline.generation - seeds[0].generation
        run = ViewedRun(seeds, generations, self._timeline.random_seed, command.box)
        if command.kind == "yaml":
            name, content = experiment_file(run)
            return Reply({"kind": "file", "name": name}, content)
        self._film.cancelled = True  # one film at a time
        self._film = film = FilmExport()
        header = {"kind": "file", "name": f"viewed.{command.kind}"}
        return lambda: Reply(header, film.render(run, command.kind))

    def _on_cancel(self, command: commands.SimpleCommand) -> None:
        self._film.cancelled = True
