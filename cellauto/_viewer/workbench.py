"""Changes to the viewer's one or two worlds, each of which can be undone."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._support.errors import CellautoError
from cellauto._viewer.editing import under_rule
from cellauto._viewer.timeline import PanePatterns, Snapshot, Timeline

_MOST_UNDONE = 100


class Workbench:
    def __init__(self, seeds: PanePatterns, random_seed: int) -> None:
        self.timeline = Timeline(_side_by_side(*seeds[:2]), random_seed)
        self.undone: deque[Snapshot] = deque(maxlen=_MOST_UNDONE)
        self.done: deque[Snapshot] = deque(maxlen=_MOST_UNDONE)
        self._stroke_recorded = False

    @property
    def now(self) -> PanePatterns:
        return self.timeline.present

    def world(self, pane: int) -> Pattern:
        return self.now[min(pane, len(self.now) - 1)]

    def put(self, *worlds: Pattern, continuing: bool = False) -> None:
        """A change that is `continuing` is undone with the last, like the rest of a stroke."""
        before = self.timeline.snapshot()
        self.timeline.edit(_side_by_side(*worlds))
        if not continuing:
            self.done.append(before)
        self.undone.clear()

    def open(self, seeds: PanePatterns, random_seed: int) -> None:
        """With no past, since that may have been drawn with another random seed."""
        opened = Timeline(_side_by_side(*seeds[:2]), random_seed)
        self.done.append(self.timeline.snapshot())
        self.undone.clear()
        self.timeline.restore(opened.snapshot())

    def start_again(self, first: Pattern) -> None:
        self.put(first, *(_like(first, other) for other in self.now[1:] if _can_join(first, other)))

    def edit(
        self, pane: int, change: Callable[[Pattern], Pattern], continuing: bool = False
    ) -> None:
        """Worlds that have the same cells are kept the same. Otherwise only that one changes."""
        changed = change(old := self.world(pane))
        if not continuing:
            self._stroke_recorded = False
        if changed == old:
            return
        alike = len(self.now) > 1 and self.now[0] == self.now[1]
        worlds = (changed if w is old else _like(changed, w) if alike else w for w in self.now)
        self.put(*worlds, continuing=self._stroke_recorded)
        self._stroke_recorded = True

    def set_second(self, rule: Rule | None) -> None:
        first = self.now[0]
        if rule and (rule.grid or rule.one_dimensional != first._running_rule.one_dimensional):
            raise CellautoError("the second rule must share the first one's grid.")
        self.put(first, *([under_rule(first, rule)[0]] if rule else []))

    def travel(self, generation: int) -> None:
        """Going back past an edit forgets it, but keeps a second rule that it added."""
        timeline, others = self.timeline, self.now[1:]
        if max(generation, timeline.earliest) < timeline.seeds[0].generation:
            self.done.append(timeline.snapshot())
            self.undone.clear()
            timeline.go_to(generation)
            first, *kept = timeline.seeds
            if others and not kept and _can_join(first, others[0]):
                timeline.edit((first, _like(first, others[0])))
        timeline.go_to(generation)

    def undo(self) -> None:
        self._swap(self.done, self.undone)

    def redo(self) -> None:
        self._swap(self.undone, self.done)

    def _swap(self, source: deque[Snapshot], target: deque[Snapshot]) -> None:
        if source:
            target.append(self.timeline.snapshot())
            self.timeline.restore(source.pop())


def _like(cells: Pattern, world: Pattern) -> Pattern:
    """Those cells under that world's rule."""
    return under_rule(cells, world._running_rule)[0]


def _can_join(first: Pattern, second: Pattern) -> bool:
    return first._running_rule.one_dimensional == second._running_rule.one_dimensional


def _side_by_side(first: Pattern, second: Pattern | None = None) -> PanePatterns:
    """A second world keeps its own cells if it can share the first one's grid."""
    if second is None or not _can_join(first, second):
        return (first,)
    if second.grid != first.grid:
        return first, _like(first, second)
    return first, replace(second, generation=first.generation)
