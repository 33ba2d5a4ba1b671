"""The one place where outputs are staged, written and stamped."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from cellauto._outputs.options import Output
from cellauto._outputs.recipes import CARRIERS, embed
from cellauto._patterns.packing import Packed
from cellauto._support.files import atomic_write, reporting_write_errors


class Drafts(ExitStack):
    """Files that all take their names when the `with` block succeeds, and otherwise vanish."""

    def open(self, output: Output) -> Path:
        return self.enter_context(atomic_write(Path(output.path)))

    def write(self, output: Output, data: bytes, recipe: Callable[[], Packed | None]) -> None:
        """For a file that is made all at once."""
        draft = self.open(output)
        with reporting_write_errors(Path(output.path)):
            draft.write_bytes(data)
            stamp(draft, output, recipe)


def stamp(draft: Path, output: Output, recipe: Callable[[], Packed | None]) -> None:
    """Put the recipe in a finished file, if it is of a kind that can carry one."""
    if output.extension in CARRIERS and (made := recipe()):
        embed(draft, output.extension, {**made, "output": output.settings()})
