"""The messages that the page may send. Anything else is refused."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cellauto._core.box import Box
from cellauto._support.errors import CellautoError

Coordinate = Annotated[int, Field(ge=-(2**53), le=2**53)]
Text = Annotated[str, Field(max_length=100_000)]


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


Pane = Annotated[int, Field(ge=0, le=1)]


class Area(Command):
    x: Coordinate
    y: Coordinate
    width: int = Field(ge=1, le=2**53)
    height: int = Field(ge=1, le=2**53)

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class Frame(Command):
    """Send one picture, in which a pixel is 2**level cells a side."""

    do: Literal["frame"]
    x: Coordinate
    y: Coordinate
    columns: int = Field(ge=1, le=4096)
    rows: int = Field(ge=1, le=4096)
    level: int = Field(ge=0, le=53)


class Plain(Command):
    do: Literal["hello", "state", "status", "reset", "clear", "classify", "undo", "redo", "cancel"]


class OnSelection(Command):
    """With no area, it is the whole world."""

    do: Literal["copy", "cut", "erase", "identify"]
    area: Area | None = None
    pane: Pane = 0


class Oriented(Command):
    pane: Pane = 0
    turns: int = Field(0, ge=0, le=11)
    flip: bool = False


class Move(Oriented):
    do: Literal["move"]
    area: Area
    dx: Coordinate = 0
    dy: Coordinate = 0


class Play(Command):
    """At `speed` generations a second; 0 pauses, and None doubles each jump.

    "pace" chooses the speed, and leaves a paused world paused.
    """

    do: Literal["play", "pace"]
    speed: Annotated[float, Field(ge=0, le=1e15)] | None


class Step(Command):
    do: Literal["step"]
    by: Coordinate


class GoTo(Command):
    do: Literal["goto"]
    generation: Annotated[int, Field(ge=0, le=10**300)]


class Paint(Command):
    """A stroke that starts on a cell in its own state erases."""

    do: Literal["paint"]
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1, max_length=20_000)
    state: int = Field(ge=0, le=255)
    pane: Pane = 0
    stroke: Literal["starts", "continues"] | None = None


class Stamp(Oriented):
    """With no name, it is what was last copied."""

    do: Literal["stamp", "preview"]
    name: Text = ""
    x: Coordinate
    y: Coordinate


class Soup(Area):
    do: Literal["soup"]
    density: float = Field(ge=0, le=1)


class Load(Command):
    do: Literal["load"]
    base64: str
    name: Annotated[str, Field(max_length=1000)] = ""
    pasted: bool = False  # then what the viewer itself copied becomes a stamp


class SetRule(Command):
    """An empty second rule closes the second world."""

    do: Literal["rule"]
    text: Text
    second: bool = False


class Toggle(Command):
    do: Literal["toggle"]
    part: Literal["birth", "survival"]
    count: int = Field(ge=0, le=8)


class SetParameter(Command):
    do: Literal["parameter"]
    name: Text
    value: int | float


class Save(Area):
    do: Literal["save"]
    kind: Literal["yaml", "gif", "mp4"]


_EDITS = Paint | Stamp | Soup | Load | Move | OnSelection | SetRule | Toggle | SetParameter
_ANY = Frame | Plain | Play | Step | GoTo | Save | _EDITS
_READER: TypeAdapter[Any] = TypeAdapter(Annotated[_ANY, Field(discriminator="do")])


def read_command(text: str) -> Any:
    try:
        return _READER.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        names = [part for part in first["loc"][1:] if isinstance(part, str)]
        what = f"that {names[-1][:40]}" if names else "that request"
        cause = first["msg"][:200].replace("Input should", "It must")
        raise CellautoError(f"the viewer cannot use {what}. {cause}.") from None
