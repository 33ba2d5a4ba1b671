"""The tools that change cells: painting, stamping, and copying, erasing or moving a selection.

`Editor` works out the changed world for each of the page's commands, and gives it to `EditHistory`,
so that it can be undone. A stroke is one drag of the pointer. A stamp is a pattern, from the
catalogue or the clipboard, that a click adds to the world. A `FloatingSelection` splits a world
into the selected cells (`piece`) and all the rest (`beneath`).
"""

from functools import lru_cache

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._patterns.catalogue import find_pattern
from cellauto._patterns.loading import catalogue_pattern
from cellauto._support.errors import CellautoError, short_repr
from cellauto._viewer.commands import MoveCommand, PaintCommand, SelectionCommand, StampCommand
from cellauto._viewer.exports import pattern_text
from cellauto._viewer.history import EditHistory
from cellauto._viewer.selection import FloatingSelection, add_piece, place_piece
from cellauto._viewer.world_edits import draw_cells


class Editor:
    """Carries out the tools' commands, and holds what they must remember from one to the next."""

    def __init__(self, history: EditHistory) -> None:
        self._history = history
        self.clipboard: Pattern | None = None
        self.clipboard_text = ""  # as sent to the page, to recognise it when it is pasted back
        self._stroke_state = 0  # the cell state that the stroke in progress paints
        # The selection as the last move left it, and the world that the move made.
        self._last_moved: FloatingSelection | None = None
        self._world_after_move: Pattern | None = None

    def paint(self, command: PaintCommand) -> None:
        """Paint some cells. `command.stroke` has one of three values.

        - "starts": the first part of a stroke. If its first cell has the chosen state already, the
          whole stroke erases.
        - "continues": a later part, which draws or erases as the first did.
        - None: cells that are not part of a stroke. They always get the chosen state.
        """
        world = self._history.world(command.pane)
        continues = command.stroke == "continues"
        if not continues:
            already_set = draw_cells(world, command.points[:1], command.state) == world
            erases = already_set and command.stroke == "starts"
            self._stroke_state = world.background if erases else command.state
        changed = draw_cells(world, command.points, self._stroke_state)
        self._history.edit(command.pane, changed, continues_stroke=continues)

    def find_stamp(self, name: str) -> Pattern:
        """The catalogue's pattern of that name or, with no name, the clipboard."""
        if name:
            return _catalogue_stamp(name)
        if self.clipboard is None:
            raise CellautoError("nothing has been copied. Select cells first.")
        return self.clipboard

    def place_stamp(self, command: StampCommand) -> Pattern:
        """The stamp's cells where they would land. The world is not changed."""
        stamp = self.find_stamp(command.name)
        world = self._history.world(command.pane)
        return place_piece(stamp, world, (command.x, command.y), command.turns, command.flip)

    def stamp(self, command: StampCommand) -> None:
        """Add the stamp's cells to the world."""
        world = self._history.world(command.pane)
        self._history.edit(command.pane, add_piece(world, self.place_stamp(command)))

    def select(self, command: SelectionCommand | MoveCommand) -> FloatingSelection:
        """The cells that a command applies to.

        Cells that have just been moved are still apart from those beneath them, so moving them
        again picks up nothing else.
        """
        world = self._history.world(command.pane)
        box = command.area.box if command.area else None
        moved = self._last_moved
        world_is_unchanged = world is self._world_after_move
        if moved and world_is_unchanged:
            selects_moved_cells = box is not None and box == moved.piece.box
            if selects_moved_cells:
                return moved
        return FloatingSelection.lift(world, box)

    def copy(self, command: SelectionCommand) -> None:
        """Put the selected cells on the clipboard."""
        piece = self.select(command).piece
        if command.area and not piece.population:
            raise CellautoError("there are no cells in the selection.")
        self.clipboard_text = pattern_text(piece)
        self.clipboard = piece

    def erase(self, command: SelectionCommand) -> None:
        """Remove the selected cells."""
        self._history.edit(command.pane, self.select(command).beneath)

    def move(self, command: MoveCommand) -> Box | None:
        """Move the selected cells, and return the box that they now fill."""
        moved = self.select(command).move(command.dx, command.dy, command.turns, command.flip)
        self._history.edit(command.pane, add_piece(moved.beneath, moved.piece))
        self._last_moved = moved
        self._world_after_move = self._history.world(command.pane)
        return moved.piece.box


@lru_cache(maxsize=1)  # each move of the pointer asks for it again
def _catalogue_stamp(name: str) -> Pattern:
    entry = find_pattern(name)
    if entry is None:
        raise CellautoError(f"the catalogue has no pattern {short_repr(name)}.")
    return catalogue_pattern(entry)
