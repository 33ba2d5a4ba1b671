"""A study's runs: a case for each combination of values, and each case once for each seed."""

import itertools
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cellauto._engines.resources import Resources
from cellauto._jobs.keys import set_key
from cellauto._jobs.run.assembly import Assembly, assembled
from cellauto._jobs.run.endings import check_ending
from cellauto._jobs.run.model import Experiment
from cellauto._jobs.study.axes import Axis, Label, axes_in, axis_of
from cellauto._simulation.simulation import Simulation
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, Place, short_repr
from cellauto._support.fields import as_list
from cellauto._support.numbers import parse_integer

_MAIN_PARTS = {"grid": "size", "rule": "name", "neighbourhood": "shape"}
_SHORT_FORMS = {
    ("grid", "size"): ("grid",),
    ("seed", 0, "pattern"): ("seed",),
    ("seed", 0): ("seed",),
}


@dataclass(frozen=True, slots=True)
class Case:
    settings: dict[str, Label]
    assembly: Assembly

    def __str__(self) -> str:
        return ", ".join(f"{key}={label}" for key, label in self.settings.items())


class Plan:
    """Runs are numbered with the first key changing slowest, and the random seed fastest."""

    def __init__(self, document: Document, resources: Resources) -> None:
        document = document.without()
        self.document, self._resources = document, resources
        self._base = document.without("vary", "repeats", "outputs", "rules")
        axes, repeats = self._as_written()
        self._places = {axis.name: self._place_of(axis) for axis in axes}
        if len(set(map(_canonical, self._places.values()))) < len(axes):
            raise CellautoError(f"{document.where(('vary',))}: two keys mean the same. Keep one.")
        self._flags: dict[Place, Any] = {}  # that each case must lay over its values again
        self.pinned: dict[str, Any] = {}
        for (name, varied), (place, value) in itertools.product(
            self._places.items(), document.assigned.items()
        ):
            if _canonical(varied) == _canonical(place):
                self.pinned[name] = value
                self._flags[min(varied, place, key=len)] = value
                document.flags.setdefault(min(varied, place, key=len), document.flags[place])
            elif place[: len(varied)] == varied:
                self._flags[place] = value
        for axis in axes:
            self._tell_what_is_lost(axis)
        axes = [
            axis_of(axis.key, [self.pinned[axis.name]], ()) if axis.name in self.pinned else axis
            for axis in axes
        ]
        self.axes = [axis for axis in axes if axis.name != "random_seed"]
        self.seeds = self._seeds([axis for axis in axes if axis not in self.axes], repeats)
        self.cases = math.prod(len(axis.values) for axis in self.axes)
        self.runs = self.cases * len(self.seeds)

    def _as_written(self) -> tuple[list[Axis], int]:
        document, data = self.document, self.document.data
        with document.at("repeats"):
            repeats = 1 if data.get("repeats") is None else parse_integer(data["repeats"], 1)
            limits.STUDY_RUNS.check(repeats)
        varied = {} if data.get("vary") is None else data["vary"]
        axes = axes_in(document, varied, ("vary",), repeats)
        if data.get("rules") is not None:
            with document.at("rules"):
                if data.get("rule") is not None or any(axis.name == "rule" for axis in axes):
                    raise CellautoError("give `rule` or `rules`, but not both.")
                if not isinstance(data["rules"], list) or not data["rules"]:
                    raise CellautoError(
                        f"expected a list of rules, not {short_repr(data['rules'])}."
                    )
                axes.insert(0, axis_of("rule", as_list(data["rules"]), ("rules",)))
                limits.STUDY_RUNS.check(repeats * math.prod(len(axis.values) for axis in axes))
        return axes, repeats

    def _place_of(self, axis: Axis) -> Place:
        """Where its values go, with short forms spelt out."""
        where = self.document.where(axis.place)
        return set_key(self._base.without(), Experiment, axis.key.split("."), 0, where)

    def _tell_what_is_lost(self, axis: Axis) -> None:
        own = self._base.data.get(axis.name)
        kept = {place[1] for place in (*self._flags, *self._places.values()) if place[1:]}
        if isinstance(own, dict) and (part := _MAIN_PARTS.get(axis.name)) in own:
            lost = ", ".join(sorted(own.keys() - {part} - kept))
            if lost and not any(isinstance(value, dict) for value in axis.values):
                logging.getLogger("cellauto").warning(
                    f"Varying {axis.name} replaces all of it, so its {lost} will not apply. "
                    f"To keep that, vary {axis.name}.{part}."
                )

    def _seeds(self, varied: list[Axis], repeats: int) -> Sequence[int]:
        if not varied:
            with self.document.at("random_seed"):
                first = parse_integer(self._base.data.get("random_seed", 0), 0)
            if "random_seed" not in self._base.data:
                with suppress(CellautoError):  # checking the cases will report it
                    first = self.case(0).assembly.experiment.random_seed  # the seed's own
            return range(first, first + repeats)
        seeds, place = [], varied[0].place or ("random_seed",)
        for index, value in enumerate(varied[0].values):
            with self.document.at(*place, index):
                if repeats > 1:
                    raise CellautoError("`repeats` varies random_seed already. Keep one of them.")
                seeds.append(parse_integer(value, 0))
        return seeds

    def case_of(self, run: int) -> int:
        return run // len(self.seeds)

    def seed_of(self, run: int) -> int:
        return self.seeds[run % len(self.seeds)]

    def labels_of(self, run: int) -> dict[str, Label]:
        return self.settings(self.case_of(run)) | {"random_seed": self.seed_of(run)}

    def choices(self, case: int) -> list[int]:
        """Which value each axis has."""
        indices = []
        for axis in reversed(self.axes):
            case, index = divmod(case, len(axis.values))
            indices.append(index)
        return indices[::-1]

    def settings(self, case: int) -> dict[str, Label]:
        return {axis.key: axis.labels[n] for axis, n in zip(self.axes, self.choices(case))}

    def order_of_checking(self) -> Iterator[int]:
        """Each value once first, so that a bad one is found soon however many cases there are."""
        singles, stride = {0: None}, 1
        for axis in reversed(self.axes):
            singles |= dict.fromkeys(range(0, stride * len(axis.values), stride))
            stride *= len(axis.values)
        return itertools.chain(singles, (n for n in range(self.cases) if n not in singles))

    def case(self, number: int) -> Case:
        return Case(self.settings(number), _assembled(self._document(number), self._resources))

    def started(self, number: int) -> tuple[Case, Simulation, Document]:
        """A case with its first run. A mistake is blamed on the values that brought it about."""
        document = self._document(number)
        try:
            assembly, sim = self._started(document)
        except CellautoError as error:
            raise self.blamed(error, number) from None
        return Case(self.settings(number), assembly), sim, document

    def _started(self, document: Document) -> tuple[Assembly, Simulation]:
        assembly = _assembled(document, self._resources)
        (sim,) = assembly.simulations(self.seeds[0], document)
        check_ending(assembly.experiment, sim.rule, document)
        return assembly, sim

    def blamed(self, error: CellautoError, case: int) -> CellautoError:
        chosen = list(zip(self.axes, self.choices(case)))
        wheres = [self._where(axis, index) for axis, index in chosen]
        if not chosen or str(error).startswith(tuple(wheres)):
            return error
        try:
            self._started(self._base.without())
        except CellautoError as anyway:
            if str(anyway) == str(error):
                return error
        axis, index = next((each for each in reversed(chosen) if each[1]), chosen[0])
        settings = ", ".join(f"{key}={short_repr(v)}" for key, v in self.settings(case).items())
        return type(error)(f"{self._where(axis, index)}: with {settings}: {error}")

    def _where(self, axis: Axis, index: int) -> str:
        if axis.name in self.pinned:
            return self.document.where(self._places[axis.name])
        return self.document.where((*axis.place, index))

    def _document(self, case: int) -> Document:
        """Wholes are set before their parts, so that no value is lost."""
        document, flags = self._base.without(), self.document.flags
        steps: list[tuple[Place, Any, str, bool]] = [
            (place, value, flags[place], True) for place, value in self._flags.items()
        ]
        for axis, index in zip(self.axes, self.choices(case)):
            if axis.name not in self.pinned:
                where, trusted = self._where(axis, index), self.document.is_trusted(*axis.place)
                steps.append((self._places[axis.name], axis.values[index], where, trusted))
        for step in sorted(steps, key=lambda step: len(step[0])):
            set_key(document, Experiment, *step)
        return document


def _assembled(document: Document, resources: Resources) -> Assembly:
    with document.at():
        experiment = Experiment.checked(document.data)
    return assembled(experiment, document, resources)


def _canonical(place: Place) -> Place:
    """One spelling for all that mean the same setting."""
    if place[:2] == ("rule", "parameters"):
        return "rule", *place[2:]
    return _SHORT_FORMS.get(place, place)
