"""Keeping a CSV's rows or a plot's points in a checkpoint, so that they are not measured again.

Both are called a table here. A `TableRecorder` wraps the sink that writes one, and keeps a copy of
its rows in compressed blocks. The checkpoint stores those under the key from `table_name`. When the
run resumes, the recorder hands the saved rows to the new sink and measures only the later ones.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from cellauto._core.pattern import Pattern
from cellauto._jobs.run.corrections import may_have_been_wrong
from cellauto._jobs.run.identity import plugin_digests
from cellauto._measures.meter import MeasuredRow
from cellauto._measures.traits import traits_of
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Sink
from cellauto._patterns.packing import Packed, pack_cells, pack_json, unpack_json, unpack_pattern
from cellauto._support.interrupts import uninterrupted

_ROWS_A_BLOCK = 4096


def table_name(sink: SeriesSink) -> str:
    """The key under which a checkpoint stores an output's rows.

    It is a JSON list of the settings that decide those rows, so a change to any gives a new key.
    """
    output = sink.take.options
    source = sink.source
    measures = sink.meter.names
    parts = [output.extension, output.settings(), list(source.probes.values())]
    if source.measures or source.own_measures:
        parts.append(sink.meter.columns)
    # `method` says how the measures are taken. Each entry is added only where it applies, so that
    # other tables keep the keys that they have in checkpoints of format 2.
    method: dict[str, object] = {}
    corrected = [
        name for name in measures if any(may_have_been_wrong(name, seed) for seed in source.seeds)
    ]
    if corrected:  # format 2 may hold wrong values of these, which the new key leaves unused
        method["corrected"] = corrected
    if plugins := plugin_digests(measures):
        method["plugins"] = plugins
    if any(traits_of(name).uses_random_seed for name in measures):
        method["random_seeds"] = list(map(source.random_seed, range(len(source.seeds))))
    if own := [name for name in measures if name in source.own_measures]:
        method["own"] = own
    return json.dumps([*parts, method] if method else parts)


def has_own_measures(name: str) -> bool:
    """Whether the table of that name has numbers from the user's own functions."""
    last_part = json.loads(name)[-1]
    return isinstance(last_part, dict) and "own" in last_part


class TableRecorder(Sink):
    """Stands in for a sink of measures, passes each row on to it, and keeps a compressed copy."""

    def __init__(self, sink: SeriesSink) -> None:
        super().__init__(sink.take)
        self._sink = sink
        self._restored_rows = 0
        self._blocks: list[str] = []  # of rows, compressed
        self._rows: list[MeasuredRow] = []  # since the last block
        self._last_patterns: Sequence[Pattern] = ()  # from which births and deaths are counted

    def restore(self, saved: Packed) -> None:
        """Give the sink the rows that an earlier run saved, so that it goes on after them."""
        # A row has a list for each world: its generation, and then a value for each column.
        lengths = [1 + len(self._sink.meter.columns)] * len(self.take.seeds)
        for block in saved["blocks"]:
            for row in unpack_json(block):
                values = (value for world in row for value in world if value is not None)
                are_numbers = all(type(value) in (int, float) for value in values)
                if not are_numbers or [len(world) for world in row] != lengths:
                    raise ValueError("a row of measures has the wrong form")
                self._sink.write_row(row)
                self._restored_rows += 1
        self._blocks = list(saved["blocks"])
        self._last_patterns = [unpack_pattern(cells) for cells in saved["before"]]
        self._sink.meter.resume_after(self._last_patterns)

    def packed(self) -> Packed:
        """The rows so far, as `restore` takes them. `before` has the cells at the last row."""
        blocks = [*self._blocks, pack_json(self._rows)] if self._rows else self._blocks
        return {"blocks": blocks, "before": [pack_cells(each) for each in self._last_patterns]}

    def moments(self) -> Iterable[int]:
        missing_rows = islice(self._sink.rows(), self._restored_rows, None)
        return self._sink.meter.moments(missing_rows)

    def add(self, patterns: Sequence[Pattern]) -> None:
        row = self._sink.meter.see(patterns)
        if not row:  # the meter only needed to see the generation before a row
            return
        self._sink.write_row(row)
        with uninterrupted():  # a save on Ctrl-C must find the rows and the patterns agreeing
            self._rows.append(row)
            self._last_patterns = patterns
            if len(self._rows) == _ROWS_A_BLOCK:
                self._blocks.append(pack_json(self._rows))
                self._rows = []
