"""The sink that saves the end of a run as a pattern file, such as an .rle.

It asks the output loop for the last generation alone, and encodes that in the format that the
output's extension names.
"""

from collections.abc import Iterable, Sequence

from cellauto._core.pattern import Pattern
from cellauto._outputs.sink import Sink, Take
from cellauto._patterns.saving import encode
from cellauto._support.errors import CellautoError

# The extensions of the pattern formats that can store only dead and live cells.
_TWO_STATE_FORMATS = ".cells", ".txt", ".lif", ".life"


class PatternSink(Sink):
    """Writes the last generation of one world.

    Several worlds, or more states than the format can store, are refused before the run starts.
    """

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        first_patterns = take.seeds  # one for each world in the run
        if len(first_patterns) > 1:
            raise CellautoError(
                "a pattern file holds one world, and several rules or settings are running. "
                "Run one or, in a study, put each varied key in the path: 'last-{rule}.rle'."
            )
        rule = first_patterns[0]._rule
        format_has_two_states = take.options.extension in _TWO_STATE_FORMATS
        if format_has_two_states and rule and rule.states > 2:
            raise CellautoError(
                f"this format holds two states, and the rule has {rule.states}. Use .rle."
            )

    def moments(self) -> Iterable[int]:
        return [self.take.generations]  # the run's length, which is also its last moment

    def add(self, patterns: Sequence[Pattern]) -> None:
        final_path = self.take.options.path  # the user's name for the file, which picks the format
        draft_path = self.take.path  # renamed to the final path once the run has succeeded
        draft_path.write_bytes(encode(patterns[0], final_path))
