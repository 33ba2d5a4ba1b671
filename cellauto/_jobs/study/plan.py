"""The plan of a study: its cases, its random seeds, and how its runs are numbered.

A case is one combination of the varied values. It is made by setting those values in a copy of the
document, as `--set` would, so it is checked and assembled exactly as a single run is.

The document is the study's settings as written, and a place is a path of keys in it, such as
("grid", "size"). An axis is one key under `vary`, with its values and a label for each.

Flags on the command line override `vary`. A flag for a varied key "pins" that key to the flag's one
value. A flag for a part of a varied key, such as `grid.edges` when `grid` is varied, is set again
on top of each value.
"""

import itertools
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from cellauto._engines.resources import Resources
from cellauto._jobs.keys import set_key
from cellauto._jobs.run.assembly import Assembly, assemble
from cellauto._jobs.run.model import Experiment, read_experiment
from cellauto._jobs.run.preparation import check_ending
from cellauto._jobs.study.axes import Axis, Label, make_axis, read_axes
from cellauto._simulation.simulation import Simulation
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, Place, short_repr
from cellauto._support.numbers import parse_integer

# For a key that may be a mapping, the part that its short form gives: `grid: 64` is its size.
_MAIN_PART = {"grid": "size", "rule": "name", "neighbourhood": "shape"}
# Places that mean the same setting as a shorter one.
_SHORTER_PLACE = {
    ("grid", "size"): ("grid",),
    ("seed", 0, "pattern"): ("seed",),
    ("seed", 0): ("seed",),
}
_log = logging.getLogger("cellauto")


@dataclass(frozen=True, slots=True)
class Case:
    """One combination of the varied values, assembled and ready to run with any random seed."""

    settings: dict[str, Label]  # the label of its value for each varied key
    assembly: Assembly

    def __str__(self) -> str:
        return ", ".join(f"{key}={label}" for key, label in self.settings.items())


class _Assignment(NamedTuple):
    """A value to set in a case's document."""

    place: Place
    value: Any
    origin: str  # the flag or line that errors should name
    trusted: bool  # whether it comes from the user, and not from a file that may be a stranger's


class Plan:
    """All the runs of a study: each case, once for each random seed.

    Cases and runs are numbered from 0, with the first key changing slowest and the random seed
    fastest. Cases are assembled only when they are asked for, since there may be very many.
    """

    def __init__(self, document: Document, resources: Resources) -> None:
        self.document = document.without()  # a copy
        self._resources = resources
        # What every case's document starts from.
        self._base = self.document.without("vary", "repeats", "outputs", "rules")

        repeats = self._read_repeats()
        axes = self._read_axes(repeats)
        self._places = {axis.name: self._place_of(axis) for axis in axes}
        if len(set(map(_canonical, self._places.values()))) < len(axes):
            where = self.document.where(("vary",))
            raise CellautoError(f"{where}: two keys mean the same. Keep one.")

        self.pinned: dict[str, Any] = {}  # the one value of each axis that a flag has pinned
        self._flag_values: dict[Place, Any] = {}  # which each case must set again
        self._find_flags_on_axes()
        for axis in axes:
            self._warn_of_lost_parts(axis)
        axes = [self._after_pinning(axis) for axis in axes]

        self.axes = [axis for axis in axes if axis.name != "random_seed"]
        seed_axis = next((axis for axis in axes if axis.name == "random_seed"), None)
        self.seeds: Sequence[int]
        if seed_axis:
            self.seeds = self._listed_seeds(seed_axis, repeats)
        else:
            self.seeds = self._consecutive_seeds(repeats)
        # These two are counts.
        self.cases = math.prod(len(axis.values) for axis in self.axes)
        self.runs = self.cases * len(self.seeds)

    # Reading the document

    def _read_repeats(self) -> int:
        given = self.document.data.get("repeats")
        with self.document.at("repeats"):
            repeats = 1 if given is None else parse_integer(given, 1)
            limits.STUDY_RUNS.check(repeats)
        return repeats

    def _read_axes(self, repeats: int) -> list[Axis]:
        """The axes under `vary`. In a study, `rules` is one more, which comes first."""
        data = self.document.data
        axes = read_axes(self.document, repeats)
        rules = data.get("rules")
        if rules is None:
            return axes
        with self.document.at("rules"):
            if data.get("rule") is not None or any(axis.name == "rule" for axis in axes):
                raise CellautoError("give `rule` or `rules`, but not both.")
            if not isinstance(rules, list) or not rules:
                raise CellautoError(f"expected a list of rules, not {short_repr(rules)}.")
            axes.insert(0, make_axis("rule", rules, ("rules",)))
            limits.STUDY_RUNS.check(repeats * math.prod(len(axis.values) for axis in axes))
        return axes

    def _place_of(self, axis: Axis) -> Place:
        """The full place of an axis's key, such as ("seed", 0, "soup", "size") for seed.soup.size.

        It is found by setting the key in a throwaway copy of the document.
        """
        origin = self.document.where(axis.place)
        return set_key(self._base.without(), Experiment, axis.key.split("."), 0, origin)

    def _find_flags_on_axes(self) -> None:
        """Note the flags that set a varied key, or a part of one."""
        flags = self.document.flags
        for name, axis_place in self._places.items():
            for flag_place, value in self.document.assigned.items():
                if _canonical(axis_place) == _canonical(flag_place):
                    self.pinned[name] = value
                    shorter_place = min(axis_place, flag_place, key=len)
                    self._flag_values[shorter_place] = value
                    flags.setdefault(shorter_place, flags[flag_place])
                elif flag_place[: len(axis_place)] == axis_place:  # a part of the varied key
                    self._flag_values[flag_place] = value

    def _after_pinning(self, axis: Axis) -> Axis:
        if axis.name in self.pinned:
            return make_axis(axis.key, [self.pinned[axis.name]], ())
        return axis

    def _warn_of_lost_parts(self, axis: Axis) -> None:
        """Warn if varying a whole key drops parts that the file gives, such as a grid's edges."""
        written = self._base.data.get(axis.name)
        main_part = _MAIN_PART.get(axis.name)
        if not isinstance(written, dict) or main_part not in written:
            return
        if any(isinstance(value, dict) for value in axis.values):  # they give their own parts
            return
        places_set = [*self._flag_values, *self._places.values()]
        set_again = {place[1] for place in places_set if len(place) > 1}
        if lost := ", ".join(sorted(written.keys() - {main_part} - set_again)):
            _log.warning(
                f"Varying {axis.name} replaces all of it, so its {lost} will not apply. "
                f"To keep that, vary {axis.name}.{main_part}."
            )

    def _consecutive_seeds(self, repeats: int) -> range:
        """A random seed for each repeat, counting up from `random_seed` or a saved pattern's."""
        with self.document.at("random_seed"):
            first = parse_integer(self._base.data.get("random_seed", 0), 0)
        if "random_seed" not in self._base.data:
            with suppress(CellautoError):  # checking the cases will report it
                first = self.case(0).assembly.experiment.random_seed
        return range(first, first + repeats)

    def _listed_seeds(self, axis: Axis, repeats: int) -> list[int]:
        """The values of `random_seed` under `vary`."""
        place = axis.place or ("random_seed",)  # a pinned axis has no place of its own
        seeds = []
        for index, value in enumerate(axis.values):
            with self.document.at(*place, index):
                if repeats > 1:
                    raise CellautoError("`repeats` varies random_seed already. Keep one of them.")
                seeds.append(parse_integer(value, 0))
        return seeds

    # Numbering

    def case_of(self, run: int) -> int:
        """The number of a run's case."""
        return run // len(self.seeds)

    def seed_of(self, run: int) -> int:
        """A run's random seed."""
        return self.seeds[run % len(self.seeds)]

    def labels_of(self, run: int) -> dict[str, Label]:
        """The columns that name a run: its case's labels and its random seed."""
        return self.settings(self.case_of(run)) | {"random_seed": self.seed_of(run)}

    def settings(self, case: int) -> dict[str, Label]:
        """The label of a case's value for each varied key."""
        return {axis.key: axis.labels[index] for axis, index in self._value_indices(case)}

    def _value_indices(self, case: int) -> list[tuple[Axis, int]]:
        """Each axis, with the index of the value that it has in a case."""
        pairs = []
        for axis in reversed(self.axes):
            case, index = divmod(case, len(axis.values))
            pairs.append((axis, index))
        return pairs[::-1]

    def cases_in_checking_order(self) -> Iterator[int]:
        """Every case, starting with those that differ from case 0 in one value alone.

        So a bad value is found soon, however many cases there are.
        """
        first_cases = {0: None}  # a set that keeps its order
        step = 1  # between the numbers of cases with consecutive values on this axis
        for axis in reversed(self.axes):
            first_cases |= dict.fromkeys(range(0, step * len(axis.values), step))
            step *= len(axis.values)
        other_cases = (case for case in range(self.cases) if case not in first_cases)
        return itertools.chain(first_cases, other_cases)

    # Making cases

    def case(self, number: int) -> Case:
        """Assemble a case: check its settings, and load its rule, grid and patterns."""
        return Case(self.settings(number), self._assemble(self._document_of(number)))

    def start_case(self, number: int) -> tuple[Case, Simulation, Document]:
        """Assemble a case and start its first run, and give the case's document too.

        An error names the varied values that caused it.
        """
        document = self._document_of(number)
        try:
            assembly, sim = self._start_first_run(document)
        except CellautoError as error:
            raise self.blame_values(error, number) from None
        return Case(self.settings(number), assembly), sim, document

    def _assemble(self, document: Document) -> Assembly:
        return assemble(read_experiment(document), document, self._resources)

    def _start_first_run(self, document: Document) -> tuple[Assembly, Simulation]:
        assembly = self._assemble(document)
        (sim,) = assembly.simulations(self.seeds[0], document)
        check_ending(assembly.experiment, sim.rule, document)
        return assembly, sim

    def _document_of(self, case: int) -> Document:
        """The document of a case: the base, with the case's values and any flags on them."""
        assignments = [
            _Assignment(place, value, self.document.flags[place], trusted=True)
            for place, value in self._flag_values.items()
        ]
        for axis, index in self._value_indices(case):
            if axis.name not in self.pinned:
                place = self._places[axis.name]
                origin = self._origin_of(axis, index)
                trusted = self.document.is_trusted(*axis.place)
                assignments.append(_Assignment(place, axis.values[index], origin, trusted))
        # Wholes are set before their parts, so that no value is lost.
        assignments.sort(key=lambda assignment: len(assignment.place))
        document = self._base.without()
        for place, value, origin, trusted in assignments:
            set_key(document, Experiment, place, value, origin, trusted)
        return document

    # Placing errors

    def blame_values(self, error: CellautoError, case: int) -> CellautoError:
        """Put the case's values, and the line of the likeliest culprit, in front of an error.

        The error is left alone if it names a value's line already, or arises without the values.
        """
        values = self._value_indices(case)
        origins = tuple(self._origin_of(axis, index) for axis, index in values)
        if not values or str(error).startswith(origins) or self._base_fails_with(error):
            return error
        # Case 0 is checked first, so the culprit is likely to be a value that it does not have.
        differing = [(axis, index) for axis, index in values if index > 0]
        axis, index = differing[-1] if differing else values[0]
        labels = self.settings(case).items()
        settings = ", ".join(f"{key}={short_repr(label)}" for key, label in labels)
        return type(error)(f"{self._origin_of(axis, index)}: with {settings}: {error}")

    def _base_fails_with(self, error: CellautoError) -> bool:
        """Whether the experiment gives the same error with nothing varied."""
        try:
            self._start_first_run(self._base.without())
        except CellautoError as base_error:
            return str(base_error) == str(error)
        return False

    def _origin_of(self, axis: Axis, index: int) -> str:
        """The line or flag that one of an axis's values came from, in words."""
        if axis.name in self.pinned:
            return self.document.where(self._places[axis.name])
        return self.document.where((*axis.place, index))


def _canonical(place: Place) -> Place:
    """One spelling for all the places that mean the same setting."""
    if place[:2] == ("rule", "parameters"):
        return "rule", *place[2:]
    return _SHORTER_PLACE.get(place, place)
