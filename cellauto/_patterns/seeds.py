"""`Seed`: a pattern with the size of the array or picture that it came from.

A `Pattern` forgets its dead margins, but they decide where it goes on a grid. A picture that is as
large as the grid stays in place, while a smaller one is centred.
"""

from typing import NamedTuple

from numpy.typing import ArrayLike

from cellauto._core.arrays import array_to_states
from cellauto._core.grid import Grid, grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._support.errors import CellautoError


class Seed(NamedTuple):
    """A pattern that is about to be put on a grid."""

    pattern: Pattern
    size: tuple[int, int] | None = None  # the width and height of its array or picture
    is_loaded: bool = False  # from a name, a file or text, rather than made in Python

    @classmethod
    def of_array(cls, array: ArrayLike, rule: Rule | None) -> "Seed":
        """The seed for a user's array. `rule` says whether floats are values or states."""
        states = array_to_states(array, rule)
        height, width = states.shape
        return cls(Pattern.from_array(states), (width, height))

    def is_centred_on(self, grid: Grid | None) -> bool:
        """Whether to move it to the middle of a grid, rather than keep its coordinates.

        It keeps them if it was made in Python, was saved on this very grid, or is a picture that
        is exactly as large as the grid along each bounded side.
        """
        if grid is None or not self.is_loaded or self.pattern.grid == grid:
            return False
        if self.size is None:
            return True
        width, height = self.size
        return grid.width not in (None, width) or grid.height not in (None, height)

    def require_fit(self, grid: Grid | None) -> None:
        """Refuse an array that is larger than the grid, or a picture that has its sides swapped."""
        if grid is None or self.size is None:
            return
        width, height = self.size
        fits_across = grid.width is None or width <= grid.width
        fits_down = grid.height is None or height <= grid.height
        if fits_across and fits_down:
            return
        fix = "Crop it, or enlarge the grid."
        if (height, width) == (grid.width, grid.height):
            fix = (
                "An array's shape is (height, width), but a grid is (width, height). "
                f"Give the grid as {self.size}."
            )
        elif self.is_loaded:  # a file's dead margins may be cut off
            return
        noun = "picture" if self.is_loaded else "array"
        raise CellautoError(
            f"the {noun} is {width} wide and {height} high, "
            f"so part of it lies outside the {grid_in_words(grid)}. {fix}"
        )
