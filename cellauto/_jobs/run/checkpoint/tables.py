"""Keeping the rows of a CSV or the points of a plot, so that they need not be measured again."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from cellauto._core.pattern import Pattern
from cellauto._jobs.run.corrections import may_have_been_wrong
from cellauto._jobs.run.identity import plugin_digests
from cellauto._measures.meter import Row
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Sink
from cellauto._patterns.packing import Packed, pack_cells, pack_json, unpack_json, unpack_pattern
from cellauto._support.interrupts import uninterrupted

_ROWS_A_BLOCK = 4096


def table_name(sink: SeriesSink) -> str:
    """The key of an output's rows, which is the same for any output that would have those rows."""
    output, source = sink.take.options, sink.source
    measures = sink.meter.names
    parts = [output.extension, output.settings(), list(source.probes.values())]
    if source.measures or source.own_measures:
        parts.append(sink.meter.columns)
    # Each entry is added only where it applies, so that the keys in format 2 stay valid.
    method: dict[str, object] = {}
    if corrected := [
        name for name in measures if any(may_have_been_wrong(name, s) for s in source.seeds)
    ]:
        method["corrected"] = corrected
    if plugins := plugin_digests(measures):
        method["plugins"] = plugins
    if "difference" in measures:  # its twin follows from the random seed, even without chance
        method["random_seeds"] = list(map(source.random_seed, range(len(source.seeds))))
    if own := [name for name in measures if name in source.own_measures]:
        method["own"] = own
    return json.dumps([*parts, method] if method else parts)


def has_own_measures(name: str) -> bool:
    """Whether the table of that name has numbers from the user's own functions."""
    last_part = json.loads(name)[-1]
    return isinstance(last_part, dict) and "own" in last_part


class KeptTable(Sink):
    """Stands before a measuring sink, and keeps a packed copy of all that it passes on."""

    def __init__(self, sink: SeriesSink) -> None:
        super().__init__(sink.take)
        self._sink, self._count = sink, 0
        self._blocks: list[str] = []
        self._rows: list[Row] = []
        self._before: Sequence[Pattern] = ()

    def take_up(self, saved: Packed) -> None:
        shape = [1 + len(self._sink.meter.columns)] * len(self.take.seeds)
        for block in saved["blocks"]:
            for row in unpack_json(block):
                numbers = all(n is None or type(n) in (int, float) for world in row for n in world)
                if not numbers or list(map(len, row)) != shape:
                    raise ValueError("a row of measures has the wrong form")
                self._sink.write_row(row)
                self._count += 1
        self._blocks = list(saved["blocks"])
        self._before = [unpack_pattern(cells) for cells in saved["before"]]
        self._sink.meter.go_on_from(self._before)

    def packed(self) -> Packed:
        blocks = [*self._blocks, pack_json(self._rows)] if self._rows else self._blocks
        return {"blocks": blocks, "before": [pack_cells(pattern) for pattern in self._before]}

    def moments(self) -> Iterable[int]:
        return self._sink.meter.moments(islice(self._sink.rows(), self._count, None))

    def add(self, patterns: Sequence[Pattern]) -> None:
        if not (row := self._sink.meter.see(patterns)):
            return
        self._sink.write_row(row)
        with uninterrupted():  # a save on Ctrl-C must find these in step
            self._rows.append(row)
            self._before = patterns
            if len(self._rows) == _ROWS_A_BLOCK:
                self._blocks.append(pack_json(self._rows))
                self._rows = []
