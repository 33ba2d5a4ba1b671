"""The third form, which picks among ordinary ones by a cell's time, place and draw."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, Tally, Tree, after_uniform
from cellauto._support import limits

DRAWS = 2**64  # a draw is a whole number below this
# Pairs of (end, state), ascending to DRAWS. A draw gets the first state whose end is above it.
Lottery = tuple[tuple[int, int], ...]


class CaseTally(Tally):
    _gives_cases = True


class CaseTree(Tree):
    _gives_cases = True


class Choice(Form):
    """`next = results[phase, slot, value]`, where `forms[sources[phase, slot]]` gives the value.

    A phase is (generation, y, x), each modulo that side of `sources`, which is 1 or 2. A slot is
    a range of draws, and `ends` has the first draw past each. A form of None stands for the cell's
    own state. Since results are looked up, one form can serve many slots.
    """

    def __init__(
        self, forms: Sequence[Form | None], ends: Sequence[int], sources: Array, results: Cells
    ) -> None:
        used = [slot for slot, end in enumerate(ends) if end > (ends[slot - 1] if slot else 0)]
        self.forms, self.ends = tuple(forms), [ends[slot] for slot in used]
        self.sources: Array = np.ascontiguousarray(sources[..., used], np.int64)
        self.results: Cells = np.ascontiguousarray(results[..., used, :], np.uint8)
        self.cuts: Array = np.array(self.ends[:-1], np.uint64)
        ordinary = list(filter(None, forms))
        across, down = map(max, zip(*(form.reach for form in ordinary)))
        self.states, self.reach = ordinary[0].states, (across, down)

    def outcomes(self, values_of: Callable[[Form | None], Array]) -> Cells:
        """[generation, y, x, slot, example], given each form's value for some examples."""
        values = np.stack([values_of(form) for form in self.forms])
        return np.take_along_axis(self.results, values[self.sources].astype(np.intp), axis=-1)

    def _evaluate(self, seen: Callable[[int, int], Array]) -> Cells:
        raise TypeError("a Choice needs to know the time and place of its cells")

    def _on_blocks(self) -> None:
        return None

    def _after_uniform(self) -> Cells:
        """Where chance would break the plane up, as it may beyond a dead edge, it is left alone."""
        fates = _fates_of_uniform(self)
        return np.where((fates == fates[0]).all(axis=0), fates[0], np.arange(self.states))


def _fates_of_uniform(choice: Choice) -> Cells:
    own = np.arange(choice.states)
    fates = choice.outcomes(lambda form: np.array(after_uniform(form)) if form else own)
    return fates.reshape(-1, choice.states)


def stays_uniform(form: Form, state: int) -> bool:
    """Whether endless space that is all in one state is always all in some one state."""
    if not isinstance(form, Choice):
        return True
    fates, orbit = _fates_of_uniform(form), [state]
    while (state := after_uniform(form)[state]) not in orbit:
        orbit.append(state)
    return bool((fates[:, orbit] == fates[0, orbit]).all())


def exactly(chance: float) -> Fraction:
    """The decimal that it prints as, so that 0.1 is one in ten."""
    return Fraction(repr(float(chance)))


def lottery(chances: Iterable[tuple[Fraction, int]]) -> Lottery:
    """From pairs of (chance, state) whose chances add up to 1."""
    prizes: list[tuple[int, int]] = []
    total = Fraction(0)
    for chance, state in chances:
        if (end := int((total := total + chance) * DRAWS)) > (prizes[-1][0] if prizes else 0):
            merged = bool(prizes) and prizes[-1][1] == state
            prizes[len(prizes) - merged :] = [(end, state)]
    return tuple(prizes)


def drawn(lotteries: Sequence[Lottery], numbered: Callable[[Array, bool], Form]) -> Form:
    """A rule with a lottery for each case that it tells apart. Without chance it is ordinary.

    `numbered(numbers, are_states)` makes the form that gives `numbers[case]`.
    """
    ends = sorted({end for each in lotteries for end, _ in each})
    limits.CHANCES.check(len(ends))
    prizes = np.empty((len(ends), len(lotteries)), np.uint8)
    for case, each in enumerate(lotteries):
        lasts = [bisect_right(ends, end) for end, _ in each]
        prizes[:, case] = np.repeat([state for _, state in each], np.diff(lasts, prepend=0))
    if len(ends) == 1:
        return numbered(prizes[0], True)

    forms: list[Form] = []
    sources, results = np.empty(len(ends), int), np.zeros((len(ends), 256), np.uint8)
    waiting = [(0, len(ends))]
    while waiting:  # a form's values are bytes, and fewer slots tell fewer cases apart
        first, last = waiting.pop()
        distinct, numbers = np.unique(prizes[first:last], axis=1, return_inverse=True)
        if distinct.shape[1] > 256:
            waiting += itertools.pairwise((first, (first + last) // 2, last))
        else:
            sources[first:last], results[first:last, : distinct.shape[1]] = len(forms), distinct
            forms.append(numbered(numbers.ravel(), False))
    return Choice(forms, ends, sources[None, None, None], results[None, None, None])


def renumbered(tree: Tree, numbers: Array, are_states: bool) -> Tree:
    """A tree of cases from `Tree.build`, giving `numbers[case]` instead."""
    leaves = np.array([len(tree.nodes) - 1])
    for _ in tree.offsets[1:]:
        leaves = np.unique(tree.nodes[leaves])
    nodes = tree.nodes.copy()
    nodes[leaves] = numbers[nodes[leaves]]
    return (Tree if are_states else CaseTree)(tree.offsets, nodes)


def _as_choice(form: Form) -> Choice:
    if isinstance(form, Choice):
        return form
    return Choice([form], [DRAWS], np.zeros((1,) * 4), _as_given((1,) * 4))


def _as_given(shape: tuple[int, ...]) -> Cells:
    return np.broadcast_to(np.arange(256, dtype=np.uint8), (*shape, 256))


def _with_own_state(choice: Choice) -> tuple[list[Form | None], int]:
    forms = list(dict.fromkeys([*choice.forms, None]))
    return forms, forms.index(None)


def by_phase(forms: Sequence[Form], sources: Array) -> Choice:
    """A certain rule. `sources[generation, y, x]` says which form a cell follows."""
    return Choice(forms, [DRAWS], sources[..., None], _as_given((*sources.shape, 1)))


def in_turn(first: Form, second: Form) -> Choice:
    """Two certain rules: one from the even generations, and one from the odd."""
    even, odd = _as_choice(first), _as_choice(second)
    phases = np.broadcast_arrays(even.sources[0], odd.sources[-1] + len(even.forms))
    used, sources = np.unique(phases, return_inverse=True)
    forms = [form for number in used if (form := (even.forms + odd.forms)[number])]
    return by_phase(forms, sources.reshape(2, *phases[0].shape[:2]))


def is_deterministic(form: Form) -> bool:
    return not isinstance(form, Choice) or len(form.ends) == 1


def only_where(form: Form, active: Array) -> Choice:
    """Cells keep their state in the phases [generation, y, x] that are not active."""
    choice, active = _as_choice(form), active[..., None]
    forms, own = _with_own_state(choice)
    results = np.where(active[..., None], choice.results, _as_given(()))
    return Choice(forms, choice.ends, np.where(active, choice.sources, own), results)


def sometimes(form: Form, chance: Fraction) -> Choice:
    """The lowest draws follow the form, and the others leave a cell as it is."""
    choice = _as_choice(form)
    (forms, own), shape = _with_own_state(choice), (*choice.sources.shape[:3], 1)
    sources = np.concatenate([choice.sources, np.full(shape, own)], axis=3)
    results = np.concatenate([choice.results, _as_given(shape)], axis=3)
    return Choice(forms, [*(int(end * chance) for end in choice.ends), DRAWS], sources, results)


def noisy(form: Form, chance: Fraction) -> Choice:
    """The lowest draws follow the form. The others add 1, 2... to its state, modulo the states."""
    choice, states = _as_choice(form), form.states
    limits.CHANCES.check(states * len(choice.ends))
    bounds = [Fraction(0), *(1 - chance + chance * n / (states - 1) for n in range(states))]
    ends = [
        int(low * DRAWS + (high - low) * end)
        for low, high in itertools.pairwise(bounds)
        for end in choice.ends
    ]
    results = [(choice.results.astype(np.uint16) + n) % states for n in range(states)]
    sources = np.tile(choice.sources, states)
    return Choice(choice.forms, ends, sources, np.concatenate(results, axis=3))
