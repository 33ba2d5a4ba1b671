"""`Choice`, the form of stochastic, block, triangular and alternating rules, and its builders.

A choice picks one of several ordinary forms for each cell, by two things:

- The cell's *phase* is the parity of the generation, of y and of x.
- Its *slot* is the range in which its *draw* falls. The draw is a random 64-bit number, new for
  each cell at each step. A deterministic rule has one slot.

An ordinary form is a tally or a tree. Its output, called its *value*, then goes through a table
that belongs to the phase and slot. So a form may give the number of a *case*, a class of
neighbourhoods, rather than a state, and one pass over the neighbours serves every slot. A *lottery*
is the distribution of the next state in one case.

For example, let a dead cell with three neighbours be born with probability 0.3. That is one case.
The lowest 30% of draws are slot 0, whose table maps the case to 1, and slot 1's maps it to 0.
"""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, StatesAt, Tally, Tree, uniform_successors
from cellauto._support import limits

DRAWS = 2**64  # a draw is a whole number below this
# Pairs of (end, state), ascending to DRAWS. A draw gets the first state whose end is above it.
Lottery = tuple[tuple[int, int], ...]

_VALUES = 256  # a form's value is a byte


class CaseTally(Tally):
    """A Tally that gives case numbers, for a `Choice` to turn into states."""

    _gives_cases = True


class CaseTree(Tree):
    """A Tree that gives case numbers, for a `Choice` to turn into states."""

    _gives_cases = True


class Choice(Form):
    """A form that picks among ordinary forms by each cell's phase and slot.

    `next = results[phase, slot, value]`, where `forms[sources[phase, slot]]` gives the value.
    A form of None gives the cell's own state. A phase is three indices, so the arrays are
    `sources[generation, y, x, slot]` and `results[generation, y, x, slot, value]`. Each of the
    first three axes has length 2 if the rule depends on that parity, and otherwise length 1.

    `ends` has the first draw past each slot, and `cuts` is the same without the last.
    """

    def __init__(
        self, forms: Sequence[Form | None], ends: Sequence[int], sources: Array, results: Cells
    ) -> None:
        ranges = itertools.pairwise([0, *ends])
        used = [slot for slot, (start, end) in enumerate(ranges) if end > start]  # not empty
        self.forms = tuple(forms)
        self.ends = [ends[slot] for slot in used]
        self.sources: Array = np.ascontiguousarray(sources[..., used], np.int64)
        self.results: Cells = np.ascontiguousarray(results[..., used, :], np.uint8)
        self.cuts: Array = np.array(self.ends[:-1], np.uint64)  # the last end needs 65 bits
        ordinary = [form for form in forms if form]
        self.states = ordinary[0].states
        self.reach = (
            max(form.reach[0] for form in ordinary),
            max(form.reach[1] for form in ordinary),
        )

    def outcomes(self, values_of: Callable[[Form | None], Array]) -> Cells:
        """The next states [generation, y, x, slot, example] of some example neighbourhoods.

        `values_of(form)` gives that form's value for each example.
        """
        values = np.stack([values_of(form) for form in self.forms])
        return np.take_along_axis(self.results, values[self.sources].astype(np.intp), axis=-1)

    def _evaluate(self, states_at: StatesAt) -> Cells:
        raise TypeError("a Choice needs to know the time and place of its cells")

    def _block_table(self) -> None:
        return None

    def _after_uniform(self) -> Cells:
        """For each state, the next state of endless space that is all in that state.

        If the answer depends on the phase or the slot, such space would not stay uniform. The
        state is then taken to stay as it is, which serves for the space beyond a dead edge.
        """
        outcomes = _uniform_outcomes(self)
        all_agree = (outcomes == outcomes[0]).all(axis=0)
        return np.where(all_agree, outcomes[0], np.arange(self.states))


def _uniform_outcomes(choice: Choice) -> Cells:
    """The next state of a cell in a uniform plane, as [phase and slot, the plane's state]."""
    states = np.arange(choice.states)
    outcomes = choice.outcomes(lambda form: np.array(uniform_successors(form)) if form else states)
    return outcomes.reshape(-1, choice.states)


def stays_uniform(form: Form, state: int) -> bool:
    """Whether endless space that starts all in `state` is uniform at every later generation."""
    if not isinstance(form, Choice):
        return True
    orbit = []
    while state not in orbit:
        orbit.append(state)
        state = uniform_successors(form)[state]
    outcomes = _uniform_outcomes(form)
    return bool((outcomes[:, orbit] == outcomes[0, orbit]).all())


def is_deterministic(form: Form) -> bool:
    """Whether a cell's next state never depends on its draw."""
    return not isinstance(form, Choice) or len(form.ends) == 1


# Stochastic rules from lotteries


def decimal_fraction(probability: float) -> Fraction:
    """A float as the decimal that it prints as, so that 0.1 is exactly one in ten."""
    return Fraction(repr(float(probability)))


def lottery(chances: Iterable[tuple[Fraction, int]]) -> Lottery:
    """Make a lottery from pairs of (probability, state) whose probabilities add up to 1."""
    ranges: list[tuple[int, int]] = []
    total = Fraction(0)
    last_end = 0
    for probability, state in chances:
        total += probability
        end = int(total * DRAWS)
        if end <= last_end:
            continue
        if ranges and ranges[-1][1] == state:
            ranges.pop()  # the new range absorbs it
        ranges.append((end, state))
        last_end = end
    return tuple(ranges)


def form_from_lotteries(
    lotteries: Sequence[Lottery], make_form: Callable[[Array, bool], Form]
) -> Form:
    """The form of a rule that has one lottery for each case. It is ordinary if none is random.

    `make_form(numbers, are_states)` makes the ordinary form that gives `numbers[case]`.
    `are_states` says whether those numbers are next states, or values for a `Choice` to look up.
    """
    ends = sorted({end for ranges in lotteries for end, _ in ranges})
    limits.CHANCES.check(len(ends))
    outcomes = _states_by_slot(lotteries, ends)
    if len(ends) == 1:
        return make_form(outcomes[0], True)

    # Cases with the same outcome in every slot share a value. If that leaves more values than a
    # byte holds, each half of the slots gets a form, since fewer slots tell fewer cases apart.
    forms: list[Form] = []
    sources = np.empty(len(ends), int)
    results = np.zeros((len(ends), _VALUES), np.uint8)
    pending = [(0, len(ends))]  # the ranges of slots that still need a form
    while pending:
        start, stop = pending.pop()
        distinct, values = np.unique(outcomes[start:stop], axis=1, return_inverse=True)
        if distinct.shape[1] > _VALUES:
            middle = (start + stop) // 2
            pending += [(start, middle), (middle, stop)]
        else:
            sources[start:stop] = len(forms)
            results[start:stop, : distinct.shape[1]] = distinct
            forms.append(make_form(values.ravel(), False))
    # There is only one phase, so the axes for the generation, y and x have length 1.
    return Choice(forms, ends, sources[None, None, None], results[None, None, None])


def _states_by_slot(lotteries: Sequence[Lottery], ends: list[int]) -> Cells:
    """The next states as [slot, case]. `ends` includes the ends of every lottery."""
    states = np.empty((len(ends), len(lotteries)), np.uint8)
    for case, ranges in enumerate(lotteries):
        stops = [bisect_right(ends, end) for end, _ in ranges]
        states[:, case] = np.repeat([state for _, state in ranges], np.diff(stops, prepend=0))
    return states


def renumber_cases(tree: Tree, numbers: Array, are_states: bool) -> Tree:
    """Copy a tree of cases from `Tree.build`, so that it gives `numbers[case]` instead."""
    # Walk down from the root, which is the last node, to the nodes that hold case numbers.
    last_level = np.array([len(tree.nodes) - 1])
    for _ in tree.offsets[1:]:
        last_level = np.unique(tree.nodes[last_level])
    nodes = tree.nodes.copy()
    nodes[last_level] = numbers[nodes[last_level]]
    tree_type = Tree if are_states else CaseTree
    return tree_type(tree.offsets, nodes)


# Choices from other forms


def choose_by_phase(forms: Sequence[Form], sources: Array) -> Choice:
    """A deterministic choice, in which a cell follows `forms[sources[generation, y, x]]`."""
    return Choice(forms, [DRAWS], sources[..., None], _identity_results((*sources.shape, 1)))


def alternate_forms(first: Form, second: Form) -> Choice:
    """Alternate two deterministic forms: the first steps from even generations."""
    even = _as_choice(first)
    odd = _as_choice(second)
    all_forms = even.forms + odd.forms
    # Indices into `all_forms`, as [y, x, slot]: the first form's at even generations, and the
    # second's at odd ones. Forms that neither uses are then dropped.
    phases = np.broadcast_arrays(even.sources[0], odd.sources[-1] + len(even.forms))
    used, sources = np.unique(phases, return_inverse=True)
    forms = list(filter(None, (all_forms[number] for number in used)))
    return choose_by_phase(forms, sources.reshape(2, *phases[0].shape[:2]))


def restrict_to_phases(form: Form, active: Array) -> Choice:
    """Follow a form in the phases [generation, y, x] that are `active`. Other cells stay."""
    choice = _as_choice(form)
    forms, unchanged = _with_own_state(choice)
    sources = np.where(active[..., None], choice.sources, unchanged)
    results = np.where(active[..., None, None], choice.results, _identity_results(()))
    return Choice(forms, choice.ends, sources, results)


def with_update_probability(form: Form, probability: Fraction) -> Choice:
    """Update each cell only with some probability.

    The form's slots are squeezed into the lowest draws, and a new slot leaves the cell as it is.
    """
    choice = _as_choice(form)
    forms, unchanged = _with_own_state(choice)
    one_slot = (*choice.sources.shape[:3], 1)
    ends = [int(end * probability) for end in choice.ends]
    sources = np.concatenate([choice.sources, np.full(one_slot, unchanged)], axis=3)
    results = np.concatenate([choice.results, _identity_results(one_slot)], axis=3)
    return Choice(forms, [*ends, DRAWS], sources, results)


def with_noise(form: Form, probability: Fraction) -> Choice:
    """With some probability, give a cell one of the states that the form did not give it.

    The form's slots are repeated once for each state. The lowest draws follow the form, and the
    later copies add 1, 2... to its result, modulo the number of states.
    """
    choice = _as_choice(form)
    states = form.states
    limits.CHANCES.check(states * len(choice.ends))
    # Where each copy of the slots ends, as a fraction of all draws.
    copy_ends = [1 - probability + probability * n / (states - 1) for n in range(states)]
    ends = [
        int(low * DRAWS + (high - low) * end)
        for low, high in itertools.pairwise([Fraction(0), *copy_ends])
        for end in choice.ends
    ]
    results = [(choice.results.astype(np.uint16) + n) % states for n in range(states)]
    sources = np.tile(choice.sources, states)
    return Choice(choice.forms, ends, sources, np.concatenate(results, axis=3))


def _as_choice(form: Form) -> Choice:
    if isinstance(form, Choice):
        return form
    one_phase_and_slot = 1, 1, 1, 1
    sources = np.zeros(one_phase_and_slot)
    return Choice([form], [DRAWS], sources, _identity_results(one_phase_and_slot))


def _identity_results(shape: tuple[int, ...]) -> Cells:
    """Tables that take each value as the next state."""
    return np.broadcast_to(np.arange(_VALUES, dtype=np.uint8), (*shape, _VALUES))


def _with_own_state(choice: Choice) -> tuple[list[Form | None], int]:
    """A choice's forms with None among them, which gives the cell's own state, and its index."""
    forms = list(dict.fromkeys([*choice.forms, None]))
    return forms, forms.index(None)
