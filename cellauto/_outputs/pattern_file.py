"""The sink that saves the end of a run as a pattern file, such as an .rle."""

from collections.abc import Iterable, Sequence

from cellauto._core.pattern import Pattern
from cellauto._outputs.sink import Sink, Take
from cellauto._patterns.saving import encode
from cellauto._support.errors import CellautoError

_TWO_STATE_FORMATS = ".cells", ".txt", ".lif", ".life"


class PatternSink(Sink):
    """Writes the last generation. What the file could not hold is refused before the run."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if len(take.seeds) > 1:
            raise CellautoError(
                "a pattern file holds one world, and several rules or settings are running. "
                "Run one or, in a study, put each varied key in the path: 'last-{rule}.rle'."
            )
        rule = take.seeds[0]._rule
        if rule and rule.states > 2 and take.options.extension in _TWO_STATE_FORMATS:
            raise CellautoError(
                f"this format holds two states, and the rule has {rule.states}. Use .rle."
            )

    def moments(self) -> Iterable[int]:
        return [self.take.generations]

    def add(self, patterns: Sequence[Pattern]) -> None:
        self.take.path.write_bytes(encode(patterns[0], self.take.options.path))
