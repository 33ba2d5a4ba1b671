"""Changing the viewer's worlds in ways that can be undone.

Every change goes through `EditHistory`, which first puts a snapshot of the timeline on the undo
stack. It also keeps the two panes' worlds on one grid and at one generation.

The `Timeline` runs the worlds forwards and back. Its `seeds` are the worlds as the last edit left
them, and `earliest` is the first generation that it can go back to.
"""

from collections import deque
from dataclasses import replace

from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._support.errors import CellautoError
from cellauto._viewer.timeline import PanePatterns, Timeline, TimelineSnapshot
from cellauto._viewer.world_edits import change_rule

_MOST_UNDO_STEPS = 100


class EditHistory:
    """A timeline of one or two worlds, with undo and redo."""

    def __init__(self, seeds: PanePatterns, random_seed: int) -> None:
        self.timeline = Timeline(_pair_up(seeds), random_seed)
        self.undo_stack: deque[TimelineSnapshot] = deque(maxlen=_MOST_UNDO_STEPS)
        self.redo_stack: deque[TimelineSnapshot] = deque(maxlen=_MOST_UNDO_STEPS)
        # A stroke is one drag of the pointer, which arrives as many edits but is one step to undo.
        self._stroke_has_undo_step = False

    @property
    def worlds(self) -> PanePatterns:
        """The worlds as they are now."""
        return self.timeline.present

    def world(self, pane: int) -> Pattern:
        """The world in a pane, or the only one."""
        return self.worlds[min(pane, len(self.worlds) - 1)]

    def set_worlds(self, *worlds: Pattern, join_last_step: bool = False) -> None:
        """Replace the worlds, as a new step to undo or as part of the last."""
        before = self.timeline.snapshot()
        self.timeline.edit(_pair_up(worlds))
        if not join_last_step:
            self.undo_stack.append(before)
        self.redo_stack.clear()

    def open(self, seeds: PanePatterns, random_seed: int) -> None:
        """Start a timeline with no past, since the past may have had another random seed."""
        opened = Timeline(_pair_up(seeds), random_seed)
        self._add_undo_step()
        self.timeline.restore(opened.snapshot())

    def start_again(self, first: Pattern) -> None:
        """Replace the first world, and give its cells to the second, which keeps its own rule."""
        others = [other for other in self.worlds[1:] if _same_dimensions(first, other)]
        self.set_worlds(first, *(_under_rule_of(other, first) for other in others))

    def edit(self, pane: int, changed: Pattern, continues_stroke: bool = False) -> None:
        """Replace one pane's world. If both had the same cells, the other changes too.

        All the parts of a stroke are undone together.
        """
        if not continues_stroke:
            self._stroke_has_undo_step = False
        old = self.world(pane)
        if changed == old:
            return
        same_cells = len(self.worlds) > 1 and self.worlds[0] == self.worlds[1]
        worlds = []
        for world in self.worlds:
            if world is old:
                worlds.append(changed)
            else:
                worlds.append(_under_rule_of(world, changed) if same_cells else world)
        self.set_worlds(*worlds, join_last_step=self._stroke_has_undo_step)
        self._stroke_has_undo_step = True

    def set_second_rule(self, rule: Rule | None) -> None:
        """Run the first world's cells under this rule beside it. None closes the second world."""
        first = self.worlds[0]
        if rule is None:
            self.set_worlds(first)
            return
        if rule.grid or rule.one_dimensional != first._running_rule.one_dimensional:
            raise CellautoError("the second rule must share the first one's grid.")
        second, _note = change_rule(first, rule)
        self.set_worlds(first, second)

    def go_to(self, generation: int) -> None:
        """Set the generation that the worlds should run to.

        Going back to before an edit discards the edit, so such a move is saved as a step to undo.
        The second pane stays open with its rule, even if it was opened after that generation.
        """
        timeline = self.timeline
        last_edit_generation = timeline.seeds[0].generation
        if max(generation, timeline.earliest) < last_edit_generation:
            others = self.worlds[1:]
            self._add_undo_step()
            timeline.go_to(generation)
            first = timeline.seeds[0]
            lost_second_world = bool(others) and len(timeline.seeds) == 1
            if lost_second_world and _same_dimensions(first, others[0]):
                timeline.edit((first, _under_rule_of(others[0], first)))
        timeline.go_to(generation)

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        if self.undo_stack:
            self.redo_stack.append(self.timeline.snapshot())
            self.timeline.restore(self.undo_stack.pop())

    def redo(self) -> None:
        """Make the last change that was undone again, if there is one."""
        if self.redo_stack:
            self.undo_stack.append(self.timeline.snapshot())
            self.timeline.restore(self.redo_stack.pop())

    def _add_undo_step(self) -> None:
        self.undo_stack.append(self.timeline.snapshot())
        self.redo_stack.clear()


def _under_rule_of(world: Pattern, cells: Pattern) -> Pattern:
    """The pattern `cells`, changed to run under the rule of `world`."""
    changed, _note = change_rule(cells, world._running_rule)
    return changed


def _same_dimensions(first: Pattern, second: Pattern) -> bool:
    """Whether both worlds are 1-D, or both are 2-D."""
    return first._running_rule.one_dimensional == second._running_rule.one_dimensional


def _pair_up(worlds: PanePatterns) -> PanePatterns:
    """The first two worlds, made fit to run side by side.

    The second is dropped if only one of them is 1-D. It takes the first one's cells if its own
    lie on a different grid.
    """
    first = worlds[0]
    if len(worlds) == 1 or not _same_dimensions(first, worlds[1]):
        return (first,)
    second = worlds[1]
    if second.grid != first.grid:
        return first, _under_rule_of(second, first)
    return first, replace(second, generation=first.generation)
