"""The messages that the page may send. Anything else is refused.

Each is a JSON object whose "do" names the action. Actions that take the same fields share a class.
pydantic picks the class by "do" and checks the fields, in `read_command`. The page shows one world,
or two side by side in panes 0 and 1.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cellauto._core.box import Box
from cellauto._support.errors import CellautoError

_LARGEST_INTEGER = 2**53  # that a JavaScript number holds exactly

_Coordinate = Annotated[int, Field(ge=-_LARGEST_INTEGER, le=_LARGEST_INTEGER)]
_Text = Annotated[str, Field(max_length=100_000)]
_Pane = Annotated[int, Field(ge=0, le=1)]  # which of the two worlds on screen


class _Message(BaseModel):
    """Refuses unknown fields, and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Area(_Message):
    """A rectangle of cells."""

    x: _Coordinate
    y: _Coordinate
    width: int = Field(ge=1, le=_LARGEST_INTEGER)
    height: int = Field(ge=1, le=_LARGEST_INTEGER)

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class _Orientation(_Message):
    """How some cells lie in a pane: flipped left to right, and then turned clockwise."""

    pane: _Pane = 0
    # Each is a quarter, a sixth or a half of a circle, by the lattice. 12 would be whole circles.
    turns: int = Field(0, ge=0, le=11)
    flip: bool = False


class SimpleCommand(_Message):
    """An action that needs no more than its name."""

    do: Literal["hello", "state", "status", "reset", "clear", "classify", "undo", "redo", "cancel"]


class FrameCommand(_Message):
    """Send one picture from the cell (x, y), in which a pixel is 2**level cells a side."""

    do: Literal["frame"]
    x: _Coordinate
    y: _Coordinate
    columns: int = Field(ge=1, le=4096)
    rows: int = Field(ge=1, le=4096)
    level: int = Field(ge=0, le=53)


class SpeedCommand(_Message):
    """Play at `speed` generations a second. 0 pauses.

    None means ever faster: each jump forwards is twice as long as the one before.
    "pace" only chooses the speed, and leaves a paused world paused.
    """

    do: Literal["play", "pace"]
    speed: Annotated[float, Field(ge=0, le=1e15)] | None


class StepCommand(_Message):
    """Go on by some generations, or back if the number is negative."""

    do: Literal["step"]
    by: _Coordinate


class GoToCommand(_Message):
    """Go to a generation. The page sends it as text, since it can be too large for JavaScript."""

    do: Literal["goto"]
    generation: Annotated[int, Field(ge=0, le=10**300)]


class PaintCommand(_Message):
    """Set some cells to one state, alone or as part of a stroke of the pointer.

    A stroke is one drag, sent as a command with `stroke` "starts" and then others with "continues".
    A lone command has None. A stroke erases if its first cell has that state already.
    """

    do: Literal["paint"]
    points: list[tuple[_Coordinate, _Coordinate]] = Field(min_length=1, max_length=20_000)
    state: int = Field(ge=0, le=255)
    pane: _Pane = 0
    stroke: Literal["starts", "continues"] | None = None


class StampCommand(_Orientation):
    """Add a catalogue pattern, centred on (x, y). With no name, add what was last copied.

    "preview" only says which cells it would cover.
    """

    do: Literal["stamp", "preview"]
    name: _Text = ""
    x: _Coordinate
    y: _Coordinate


class SelectionCommand(_Message):
    """Act on the cells in an area or, with no area, on the whole world."""

    do: Literal["copy", "cut", "erase", "identify"]
    area: _Area | None = None
    pane: _Pane = 0


class MoveCommand(_Orientation):
    """Shift, turn or flip the cells in an area."""

    do: Literal["move"]
    area: _Area
    dx: _Coordinate = 0
    dy: _Coordinate = 0


class SoupCommand(_Area):
    """Start again from a soup that fills the grid or, on the plane, this area."""

    do: Literal["soup"]
    density: float = Field(ge=0, le=1)


class LoadCommand(_Message):
    """Open a pattern or an experiment, given the content of its file."""

    do: Literal["load"]
    base64: str
    name: Annotated[str, Field(max_length=1000)] = ""
    pasted: bool = False  # if so, text that the viewer itself copied is stamped, not opened


class RuleCommand(_Message):
    """Set the first world's rule, or the second's. An empty second rule closes that world."""

    do: Literal["rule"]
    text: _Text
    second: bool = False


class ToggleCommand(_Message):
    """Add a count of neighbours to the rule's births or survivals, or take it away."""

    do: Literal["toggle"]
    part: Literal["birth", "survival"]
    count: int = Field(ge=0, le=8)


class ParameterCommand(_Message):
    """Set one of the rule's parameters."""

    do: Literal["parameter"]
    name: _Text
    value: int | float


class SaveCommand(_Area):
    """Send a film of this area, or an experiment file that makes one."""

    do: Literal["save"]
    kind: Literal["yaml", "gif", "mp4"]


PageCommand = (
    SimpleCommand
    | FrameCommand
    | SpeedCommand
    | StepCommand
    | GoToCommand
    | SaveCommand
    | PaintCommand
    | StampCommand
    | SoupCommand
    | LoadCommand
    | MoveCommand
    | SelectionCommand
    | RuleCommand
    | ToggleCommand
    | ParameterCommand
)
_READER: TypeAdapter[Any] = TypeAdapter(Annotated[PageCommand, Field(discriminator="do")])


def read_command(text: str) -> PageCommand:
    """Parse and check a message. Its first fault becomes an error in plain words."""
    try:
        command: PageCommand = _READER.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        # "loc" is the path to the fault: the action, and then names of fields and indices in lists.
        fields = [part for part in fault["loc"][1:] if isinstance(part, str)]
        # Both are cut short, since they can quote the message.
        culprit = fields[-1][:40] if fields else "request"
        cause = fault["msg"][:200].replace("Input should", "It must")
        raise CellautoError(f"the viewer cannot use that {culprit}. {cause}.") from None
    return command
