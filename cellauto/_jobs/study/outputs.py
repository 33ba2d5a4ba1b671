"""What each output of a study is, which rows it needs, and which files it stands for."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cellauto._jobs.outputs import path_in
from cellauto._jobs.run.comparing import is_report
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.tasks import Timing
from cellauto._outputs.exporters import check_length, exporter_for, takes_window
from cellauto._outputs.options import STILL_EXTENSIONS, TIMING_OPTIONS, Output
from cellauto._outputs.paths import blanks_in, filled
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, suggestion
from cellauto._support.fields import standard_key

Kind = Literal["rows", "summary", "plot", "film"]  # a film is any output of cells

_POINTS_IN_TIME = 250
_ACCEPTS = {
    "rows": TIMING_OPTIONS,
    "summary": TIMING_OPTIONS | {"view"},
    "plot": TIMING_OPTIONS | {"plot", "against", "caption", "size"},
}


def kind_of(output: Output) -> Kind:
    if output.view == "summary" and output.extension != ".csv":
        raise CellautoError("a summary is a table. Give it the extension .csv.")
    if output.view != "summary" and is_report(output):
        raise CellautoError("a study cannot classify rules too. Put this output in another file.")
    if output.against and not output.plot:
        raise CellautoError("`against` needs a measure to plot, as in `plot: density`.")
    if output.plot and output.extension not in STILL_EXTENSIONS:
        raise CellautoError(
            f"a plot is one of {', '.join(STILL_EXTENSIONS)}. Change the extension."
        )
    if output.plot or output.extension == ".csv":
        kind: Kind = "plot" if output.plot else "summary" if output.view else "rows"
        output.require_only(_ACCEPTS[kind])
        return kind
    exporter_for(output)
    return "film"


def keys_named_by(output: Output) -> set[str]:
    return {*blanks_in(output.path), *map(standard_key, output.against)} - {
        "generation",
        "random_seed",
    }


@dataclass
class StudyOutput:
    index: int  # among the experiment's
    output: Output
    plan: Plan
    out_dir: Path

    def __post_init__(self) -> None:
        self.kind, self.blanks = kind_of(self.output), blanks_in(self.output.path)
        self.against = list(map(standard_key, self.output.against))
        self.timing: Timing | None = None
        varied = [axis.name for axis in self.plan.axes]
        with errors_in_key("path"):
            if odd := re.search(r"\{.*:.*\}", filled(self.output.path, dict.fromkeys(self.blanks))):
                raise CellautoError(
                    f"{odd[0]} has a format. Only a width works, as in {{generation:04}}."
                )
            for key in self.blanks:
                _require_among(key, [*varied, "random_seed", "generation"])
        with errors_in_key("against"):
            if len(self.against) > 2 or len(set(self.against)) < len(self.against):
                raise CellautoError("give one key for a curve, or two different ones for a map.")
            if "random_seed" in self.against:
                raise CellautoError("means are taken over the random seeds. Choose another key.")
            for key in self.against:
                _require_among(key, [*varied, "generation"])

    def fit_to(self, survey: StudySchema) -> None:
        """Settle what depends on the measures and on the lengths of the runs."""
        output, lengths = self.output, set(survey.lengths.values())
        longest = max(length or 0 for length in lengths)
        if self.kind == "film":
            check_length(output, longest)
            if (
                self.plan.seeds[1:]
                and not takes_window(output)
                and "random_seed" not in self.blanks
            ):
                raise CellautoError("a pattern file holds one run. Put {random_seed} in the path.")
            return
        if self.kind == "plot":
            self.measure, self.column = survey.plots[self.index]
            self._fit_plot(len(survey.columns[self.measure]) if not self.column else 1)
        if output.given & TIMING_OPTIONS:
            self.timing = Timing(output.every, output.growth)
            output.checked_count(longest, limits.FRAMES if self.kind == "plot" else limits.ROWS)
        elif "generation" in self.against:
            self.timing = Timing(
                longest // _POINTS_IN_TIME | 1, 1, stepwise=True
            )  # odd, to see blinkers
        if self.timing and None in lengths:
            raise CellautoError(
                "runs settle at different times, so this cannot follow them. Give a number of "
                "generations, or ask for one row a run."
            )

    def _fit_plot(self, columns: int) -> None:
        whole_run = self.measure == "settle_time"
        free = [axis for axis in self.plan.axes if axis.name not in self.blanks]
        if not self.against:
            self.against = [free[0].name if whole_run and len(free) == 1 else "generation"]
        if whole_run and "generation" in self.against:
            raise CellautoError("a run has one settle_time. Plot it `against` a key under `vary`.")
        if both := set(self.against) & set(self.blanks):
            raise CellautoError(f"{min(both)} is an axis of the plot. Take it out of the path.")
        if "generation" not in {*self.against, *self.blanks} and self.output.given & TIMING_OPTIONS:
            raise CellautoError(
                "`every` and `growth` are for a plot against generation. Omit them."
            )
        others = [axis for axis in free if axis.name not in self.against]
        limits.PANELS.check(columns * math.prod(len(axis.values) for axis in others))

    def path_for(self, run: int, generation: int | None = None) -> Path:
        """The file that holds a run. With no generation, that is left to be filled."""
        values = {standard_key(key): label for key, label in self.plan.labels_of(run).items()}
        values |= {} if generation is None else {"generation": generation}
        trusted = self.plan.document.is_trusted("outputs", self.index, "path")
        return path_in(self.out_dir, filled(self.output.path, values), trusted)

    def groups(self) -> Iterator[list[int]]:
        """For each file, one run of each case that it holds."""
        plan, stride = self.plan, len(self.plan.seeds)
        starts = [range(stride if "random_seed" in self.blanks else 1)]
        offsets: list[range] = []
        for axis in reversed(plan.axes):
            steps = range(0, stride * len(axis.values), stride)
            (starts if axis.name in self.blanks else offsets).insert(0, steps)
            stride *= len(axis.values)
        limits.FILES.check(math.prod(map(len, starts)))
        within_file = list(map(sum, itertools.product(*offsets)))
        for start in map(sum, itertools.product(*starts)):
            yield [start + offset for offset in within_file]


def _require_among(key: str, known: Sequence[str]) -> None:
    if key not in known:
        near = [name for name in known if name.endswith(f".{key}")]
        hint = f"Did you mean {near[0]!r}?" if near else suggestion(key, known)
        raise CellautoError(f"{short_repr(key)} is not one of the keys that are varied. {hint}")
