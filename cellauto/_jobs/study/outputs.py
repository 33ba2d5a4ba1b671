"""One output of a study: what kind it is, which rows it needs, and which files it stands for.

A varied key in its path, as in `film-{rule}.gif`, makes a file for each of that key's values. The
other varied keys differ within each file, as rows, curves or panels.

The study's `Plan` numbers its runs, and has an "axis" for each varied key. An output's `Timing`
says at which generations it needs a row from each run. The options `every` and `growth` set that:
`every` is the gap between rows, and `growth` makes the gaps grow geometrically.
"""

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
from cellauto._measures.traits import traits_of
from cellauto._outputs.kinds import Role, check_length, extensions_of, find_kind, run_kind_of
from cellauto._outputs.options import TIMING_OPTIONS, Output
from cellauto._outputs.paths import fill_placeholders, placeholders_in
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, suggestion
from cellauto._support.fields import standard_key

# "rows" is a table of runs, and "film" is any output of cells, which a run's sink writes.
Kind = Literal["rows", "summary", "plot", "film"]

# A plot against generation has about this many points, unless it gives `every` or `growth`.
_DEFAULT_POINT_COUNT = 250


def kind_of(output: Output) -> Kind:
    """Say what kind of study output this is, and refuse it if it is none or has wrong options."""
    if output.view == "summary" and not find_kind("study", output.extension, "summary"):
        raise CellautoError("a summary is a table. Give it the extension .csv.")
    if output.view != "summary" and is_report(output):
        raise CellautoError("a study cannot classify rules too. Put this output in another file.")
    if output.against and not output.plot:
        raise CellautoError("`against` needs a measure to plot, as in `plot: density`.")
    if output.plot:
        if not _check_as("plot", output):
            extensions = ", ".join(extensions_of("study", "plot"))
            raise CellautoError(f"a plot is one of {extensions}. Change the extension.")
        return "plot"
    if output.view and _check_as("summary", output):
        return "summary"
    if _check_as("table", output):
        return "rows"
    run_kind_of(output)  # which refuses an unknown extension
    return "film"


def _check_as(role: Role, output: Output) -> bool:
    """Return whether an output's extension suits this role, and if it does, check its options."""
    kind = find_kind("study", output.extension, role)
    if kind:
        kind.check_options(output)
    return kind is not None


def varied_keys_needed_by(output: Output) -> set[str]:
    """The keys that an output names in its path or under `against`, which must be varied."""
    named = {*placeholders_in(output.path), *map(standard_key, output.against)}
    return named - {"generation", "random_seed"}


@dataclass
class StudyOutput:
    """An output, checked against a study's plan. `fit_to` must be called before it is used."""

    index: int  # among the experiment's outputs
    output: Output
    plan: Plan
    out_dir: Path

    def __post_init__(self) -> None:
        self.kind = kind_of(self.output)
        self.blanks = placeholders_in(self.output.path)  # the keys written as {key} in its path
        self.against = list(map(standard_key, self.output.against))  # the keys along a plot's axes
        self.timing: Timing | None = None  # of the rows that it needs; None for one row a run
        varied = [axis.name for axis in self.plan.axes]
        with errors_in_key("path"):
            self._check_placeholders(varied)
        with errors_in_key("against"):
            self._check_against(varied)

    def _check_placeholders(self, varied: Sequence[str]) -> None:
        # Once the valid placeholders are filled in, any {key:format} that is left is a mistake.
        filled_path = fill_placeholders(self.output.path, dict.fromkeys(self.blanks))
        if formatted := re.search(r"\{.*:.*\}", filled_path):
            raise CellautoError(
                f"{formatted[0]} has a format. Only a width works, as in {{generation:04}}."
            )
        for key in self.blanks:
            _require_among(key, [*varied, "random_seed", "generation"])

    def _check_against(self, varied: Sequence[str]) -> None:
        if len(self.against) > 2 or len(set(self.against)) < len(self.against):
            raise CellautoError("give one key for a curve, or two different ones for a map.")
        if "random_seed" in self.against:
            raise CellautoError("means are taken over the random seeds. Choose another key.")
        for key in self.against:
            _require_among(key, [*varied, "generation"])

    def fit_to(self, schema: StudySchema) -> None:
        """Decide and check whatever depends on the measures and on the lengths of the runs."""
        lengths = set(schema.lengths.values())  # None for a run that goes on until it settles
        max_run_length = max(length or 0 for length in lengths)
        if self.kind == "film":
            self._check_film(max_run_length)
            return
        if self.kind == "plot":
            # The column is None if the plot shows all the columns of its measure.
            self.measure, self.column = schema.plots[self.index]
            self._fit_plot(1 if self.column else len(schema.columns[self.measure]))
        self.timing = self._choose_timing(max_run_length)
        if self.timing and None in lengths:
            raise CellautoError(
                "runs settle at different times, so this cannot follow them. Give a number of "
                "generations, or ask for one row a run."
            )

    def _check_film(self, max_run_length: int) -> None:
        check_length(self.output, max_run_length)
        holds_repeats = len(self.plan.seeds) > 1 and "random_seed" not in self.blanks
        if holds_repeats and run_kind_of(self.output).role == "pattern":
            raise CellautoError("a pattern file holds one run. Put {random_seed} in the path.")

    def _choose_timing(self, max_run_length: int) -> Timing | None:
        output = self.output
        if output.given & TIMING_OPTIONS:
            output.checked_count(
                max_run_length, limits.FRAMES if self.kind == "plot" else limits.ROWS
            )
            return Timing(output.every, output.growth)
        if "generation" in self.against:
            # `| 1` makes the gap odd, so that both phases of a period-2 oscillator are sampled.
            every = (max_run_length // _DEFAULT_POINT_COUNT) | 1
            return Timing(every, 1, stepwise=True)
        return None

    def _fit_plot(self, columns: int) -> None:
        """Choose a plot's x axis if it has none, and check its axes and its number of curves."""
        has_one_value_per_run = traits_of(self.measure).of_whole_run
        within_file = [axis for axis in self.plan.axes if axis.name not in self.blanks]
        if not self.against:
            has_one_choice = has_one_value_per_run and len(within_file) == 1
            self.against = [within_file[0].name if has_one_choice else "generation"]
        if has_one_value_per_run and "generation" in self.against:
            raise CellautoError(
                f"a run has one {self.measure}. Plot it `against` a key under `vary`."
            )
        if both := set(self.against) & set(self.blanks):
            raise CellautoError(f"{min(both)} is an axis of the plot. Take it out of the path.")
        if "generation" not in {*self.against, *self.blanks} and self.output.given & TIMING_OPTIONS:
            raise CellautoError(
                "`every` and `growth` are for a plot against generation. Omit them."
            )
        between_curves = [axis for axis in within_file if axis.name not in self.against]
        limits.PANELS.check(columns * math.prod(len(axis.values) for axis in between_curves))

    def path_for(self, run: int, generation: int | None = None) -> Path:
        """The path of the file that holds a run. With no generation, that placeholder is left."""
        values = {standard_key(key): label for key, label in self.plan.labels_of(run).items()}
        if generation is not None:
            values["generation"] = generation
        trusted = self.plan.document.is_trusted("outputs", self.index, "path")
        return path_in(self.out_dir, fill_placeholders(self.output.path, values), trusted)

    def groups(self) -> Iterator[list[int]]:
        """For each of the output's files, yield the number of one run of each case that it holds.

        A run's number is in mixed radix, with a digit for each varied key and a last one for its
        random seed. The digits of the keys in the path choose the file, and the others choose the
        case within it. With 2 rules, 3 densities and 10 random seeds, the number is
        30 * rule + 10 * density + seed, and `{rule}.gif` gives [0, 10, 20] and [30, 40, 50].
        """
        place_value = len(self.plan.seeds)
        # Each range holds what one digit can add to a run's number.
        between_files = [range(place_value if "random_seed" in self.blanks else 1)]
        within_file: list[range] = []
        for axis in reversed(self.plan.axes):
            steps = range(0, place_value * len(axis.values), place_value)
            if axis.name in self.blanks:
                between_files.insert(0, steps)
            else:
                within_file.insert(0, steps)
            place_value *= len(axis.values)
        limits.FILES.check(math.prod(map(len, between_files)))
        offsets = list(map(sum, itertools.product(*within_file)))
        for start in map(sum, itertools.product(*between_files)):
            yield [start + offset for offset in offsets]


def _require_among(key: str, allowed_keys: Sequence[str]) -> None:
    if key not in allowed_keys:
        full_keys = [name for name in allowed_keys if name.endswith(f".{key}")]
        hint = f"Did you mean {full_keys[0]!r}?" if full_keys else suggestion(key, allowed_keys)
        raise CellautoError(f"{short_repr(key)} is not one of the keys that are varied. {hint}")
