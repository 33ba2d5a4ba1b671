"""The tools that change cells, and what they remember between commands."""

from dataclasses import replace
from functools import lru_cache

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._patterns.catalogue import find_pattern
from cellauto._patterns.loading import catalogue_pattern
from cellauto._support.errors import CellautoError, short_repr
from cellauto._viewer import commands, editing, exports, pieces
from cellauto._viewer.workbench import Workbench


class Editor:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._ink, self.copied_text = bench, 0, ""
        self.copied: Pattern | None = None
        self._held: tuple[Pattern, pieces.Lifted] | None = None  # a world, and what moved in it

    def paint(self, command: commands.Paint) -> None:
        if not (continuing := command.stroke == "continues"):
            world = self._bench.world(command.pane)
            same = editing.drawn_on(world, command.points[:1], command.state) == world
            self._ink = world.background if same and command.stroke else command.state
        self._bench.edit(
            command.pane, lambda w: editing.drawn_on(w, command.points, self._ink), continuing
        )

    def stamp_for(self, name: str) -> Pattern:
        if name:
            return _from_catalogue(name)
        if self.copied is None:
            raise CellautoError("nothing has been copied. Select cells first.")
        return self.copied

    def placed(self, command: commands.Stamp) -> Pattern:
        how = command.x, command.y, command.turns, command.flip
        return pieces.put_down(self.stamp_for(command.name), self._bench.world(command.pane), *how)

    def stamp(self, command: commands.Stamp) -> None:
        self._bench.edit(command.pane, lambda w: pieces.with_piece(w, self.placed(command)))

    def selection(self, command: commands.OnSelection | commands.Move) -> pieces.Lifted:
        """Cells that have just been moved are still apart from those beneath them."""
        world = self._bench.world(command.pane)
        if command.area is None:
            return pieces.Lifted(world, replace(world, _plane=Plane.empty()), (0, 0))
        if self._held and self._held[0] is world and self._held[1].piece.box == command.area.box:
            return self._held[1]
        return pieces.Lifted.out_of(world, command.area.box)

    def copy(self, command: commands.OnSelection) -> None:
        if not (piece := self.selection(command).piece).population and command.area:
            raise CellautoError("there are no cells in the selection.")
        self.copied, self.copied_text = piece, exports.as_text(piece)

    def erase(self, command: commands.OnSelection) -> None:
        self._bench.edit(command.pane, lambda _: self.selection(command).beneath)

    def move(self, command: commands.Move) -> Box | None:
        """Gives the box of the moved cells."""
        held = self.selection(command).moved(command.dx, command.dy, command.turns, command.flip)
        self._bench.edit(command.pane, lambda _: pieces.with_piece(held.beneath, held.piece))
        self._held = self._bench.world(command.pane), held
        return held.piece.box


@lru_cache(maxsize=1)  # each move of the pointer asks for it again
def _from_catalogue(name: str) -> Pattern:
    if (entry := find_pattern(name)) is None:
        raise CellautoError(f"the catalogue has no pattern {short_repr(name)}.")
    return catalogue_pattern(entry)
