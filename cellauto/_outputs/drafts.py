"""Writing outputs so that a failed run leaves every file as it was.

Each output is written to a draft, which is a hidden file beside its destination. The finished
draft is stamped, which means that its recipe is written into it. All the drafts are renamed once
the whole job has succeeded.
"""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from cellauto._outputs.kinds import carries_recipe
from cellauto._outputs.options import Output
from cellauto._outputs.recipes import embed
from cellauto._patterns.packing import Packed
from cellauto._support.files import atomic_write, reporting_write_errors

# Returns a recipe as JSON data, or None if the run cannot be replayed. Making a recipe can be slow,
# so this is called only for a file that will hold one.
RecipeMaker = Callable[[], Packed | None]


class Drafts(ExitStack):
    """Files that all take their names when the `with` block succeeds, and otherwise vanish."""

    def open(self, output: Output) -> Path:
        """Start a draft of an output, and return the path to write to."""
        return self.enter_context(atomic_write(Path(output.path)))

    def write(self, output: Output, data: bytes, recipe: RecipeMaker) -> None:
        """Write a whole draft at once, and stamp it if files of its kind carry a recipe."""
        draft = self.open(output)
        with reporting_write_errors(Path(output.path)):
            draft.write_bytes(data)
            if carries_recipe(output.extension):
                stamp(draft, output, recipe())


def stamp(draft: Path, output: Output, recipe: Packed | None) -> None:
    """Put a recipe, if there is one, in a finished draft, along with the output's options."""
    if recipe:
        embed(draft, output.extension, {**recipe, "output": output.settings()})
