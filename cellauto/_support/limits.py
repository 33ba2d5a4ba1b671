"""Every limit on the size of input. They lie well above real use; docs/safety.md lists them.

Code that reads input calls a limit's `check` with the size that it has found. Past the limit, that
raises an error which names the quantity and suggests a fix.
"""

from dataclasses import dataclass

from cellauto._support.errors import LimitError

VAST = 10**24  # past every limit, and too long to print


@dataclass(frozen=True, slots=True)
class Limit:
    """The most that one kind of input may be, and what to do about more."""

    what: str  # the quantity that is limited, as the error message names it
    most: int
    fix: str  # the advice that ends the message

    def check(self, amount: int) -> None:
        """Refuse an amount past the limit."""
        if amount > self.most:
            shown = f"{amount:,}" if amount < VAST else "a vast number"
            raise LimitError(
                f"{self.what} too large: {shown} is past the limit of {self.most:,}. {self.fix}"
            )


_DAMAGED = "The file may be damaged."

FILE_BYTES = Limit("file size in bytes, once unpacked,", 2**27, "Save the pattern as macrocell.")
FILE_LINES = Limit("number of lines in a pattern file", 10**7, "Save it as RLE or macrocell.")
APGCODE = Limit("number of characters in an apgcode", 10**6, "Save the pattern as RLE.")
# A run count is the number before a cell in RLE, as in 12o.
RUN_COUNT = Limit("run count", 2**40, _DAMAGED)
RUN_TOTAL = Limit("sum of run counts", 2**62, _DAMAGED)
LISTED_CELLS = Limit("number of cells listed one by one", 2**27, "Use the macrocell format (.mc).")
SCATTERED_CELLS = Limit(
    "number of cells in long runs in a mostly empty box", 2**23, "Use the macrocell format (.mc)."
)
NUMBER_DIGITS = Limit("number of digits in a number", 1000, "Use a smaller number.")
TREE_LEVELS = Limit("number of quadtree levels", 3000, "Keep cells and generations below 2^2900.")
YAML_BYTES = Limit(
    "experiment file size in bytes", 2**22, "Keep large patterns in their own files."
)
YAML_VALUES = Limit("number of YAML values", 50_000, "Split the experiment.")
YAML_DEPTH = Limit("YAML nesting depth", 16, "Check the brackets and the indentation.")
RADIUS = Limit("neighbourhood range", 500, "Use a smaller range.")
BIRTH_SURVIVAL_TEXT = Limit(
    "number of characters in a B/S rule", 5000, "Use ranges, as in B3-5/S2-9."
)
NEIGHBOUR_SUM = Limit("range of weighted neighbour sums", 2**24, "Use smaller weights.")
RULE_FILE_BYTES = Limit("rule file size in bytes", 2**24, "Use variables and symmetries.")
RULE_FILE_LINES = Limit("number of lines in a rule file", 200_000, "Use variables and symmetries.")
TABLE_TRANSITIONS = Limit(
    "rule table, with variables and symmetries expanded,", 250_000, "Bind fewer variables."
)
# In the limits on rules, a case is a class of neighbourhoods that need not be told apart.
TABLE_WORK = Limit("rule table's transitions times its cases", 2**33, "Use fewer transitions.")
TREE_BRANCHES = Limit("number of cases in a rule tree", 2**22, "Use fewer states or neighbours.")
CHANCES = Limit(
    "number of different chances in a rule", 2**13, "Round the chances, or use fewer neighbours."
)
TRANSITION_CASES = Limit(
    "number of transitions times the cases that they tell apart",
    2**17,
    "Count fewer states in each.",
)
GRID_CELLS = Limit("number of cells in a grid or soup", 2**33, "Use a smaller size.")
SYMMETRIC_CELLS = Limit("number of cells in a symmetric soup", 2**26, "Use a smaller size.")
ARRAY_CELLS = Limit("number of cells in one array", 2**30, "Use a smaller box or grid.")
TILED_SIDE = Limit("width or height of a pattern held as tiles", 2**34, "Use the hashlife engine.")
TRIAL_CELLS = Limit(
    "number of cells in all the soups of a comparison", 2**26, "Use fewer or smaller soups."
)
SWEEP_ROWS = Limit("number of rows in a sweep", 2**23, "Take a sample, or split the sweep.")
SOUPS = Limit("number of soups in a search", 10**12, "Search fewer.")
# A search's root is the text that seeds its soups.
ROOT = Limit("number of characters in a search's root", 200, "Shorten it.")
STUDY_RUNS = Limit("number of runs in a study", 10**6, "Use fewer values or repeats, or split it.")
PANELS = Limit(
    "number of panels or curves in one picture",
    256,
    "Put a varied key in the path, as in 'run-{rule}.gif', for a file each.",
)
MEASURED_CELLS = Limit("number of cells to sort into states", 2**26, "Measure a smaller pattern.")
CLUSTERED_CELLS = Limit(
    "area to sort into clusters (or 16 times the population, if less)",
    2**26,
    "Measure a pattern within 8192x8192 cells, or one of at most 4 million live cells.",
)
VIEWER_MESSAGE = Limit(
    "message to the viewer, in bytes,", 2**25, "Open it with `cellauto view FILE`."
)
RECIPE_BYTES = Limit(
    "recipe inside a picture, in bytes,", 2**24, "Keep the experiment file instead."
)
FRAME_SIDE = Limit("picture side in pixels", 8192, "Lower `scale`, or leave it out to zoom out.")
DRAWN_CELLS = Limit("number of cells drawn as shapes", 2**21, "Use a .png, or a smaller window.")
CAPTION = Limit("number of characters in a caption or label", 500, "Shorten it.")
FILES = Limit("number of files from one output", 10**5, "Raise `every`, or take a key out of {}.")
FRAMES = Limit("number of frames", 10**6, "Raise `every`, or run fewer generations.")
ROWS = Limit("number of measured generations", 10**8, "Raise `every`, or run fewer generations.")

# Users can raise these two.
DEFAULT_MEMORY = "2GB"
MAX_GENERATIONS = 200_000  # for a pattern to settle, or to be identified
