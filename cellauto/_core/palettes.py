"""Palettes, which give each state of a rule a colour, and the ways in which a user names one.

| A user writes | Class | Its colours are |
|---|---|---|
| `fire`, `[white, navy, teal]` | `Palette` | The background, the live colour and a fade |
| `colour-blind`, `tab10` | `_Categorical` | One for each state |
| `viridis` | `_ColourMap` | Spread over all the states |
| `{1: teal}` | `_Overrides` | For the states named; the rest are as in `classic` |

`parse_palette` picks the class. Its `for_states` then gives the table of colours for one rule.
"""

import colorsys
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally, is_generations_form
from cellauto._core.rule import Colour, Rule
from cellauto._core.states import parse_state
from cellauto._support.errors import CellautoError, short_repr, suggestion
from cellauto._support.plot_library import load_matplotlib
from cellauto._support.registry import folded_name

AGES = 48  # generations, after which a cell's colour stops changing

_OPAQUE = 255
_MOST_CATEGORIES = 20  # a matplotlib colour map with more colours is taken for a blend
_GOLLY_BACKGROUND = 48, 48, 48
_GOLDEN_ANGLE = 0.381966  # of a full turn; its multiples stay well apart
_LEAST_SHADED_CHANNEL = 60  # so that black has a darker shade too
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(]*\))")  # not those in rgb(0, 0, 0)


@dataclass(frozen=True, slots=True)
class Palette:
    """A colour scheme, in which dying or ageing cells fade.

    `colours` are the background, the live colour, and then any that the fade passes through.
    """

    colours: tuple[str, ...]
    character: str = ""  # the description of a built-in palette; empty for a user's own
    by_age: bool = False

    def for_states(self, states: int, rule: Rule | None) -> Array:
        """A row of red, green and blue for each state or, if `by_age`, for each age from 0."""
        rule_colours = rule._definition.colours() if rule else None
        background, *stops = _rgb_array(self.colours)
        if self.by_age:
            # The square root makes the colour change fastest while a cell is young.
            ages = _gradient(stops, np.linspace(0, 1, AGES) ** 0.5)
            return np.vstack([background, ages]).astype(np.uint8)
        live, *fade = stops
        if not fade:  # by default, from half the live colour to nearly the background
            fade = [0.5 * live + 0.5 * background, 0.12 * live + 0.88 * background]
        dying = _gradient(fade, np.linspace(0, 1, states - 2))
        table = np.vstack([background, live, dying]).round().astype(np.uint8)
        is_built_in = bool(self.character)
        if rule is None or rule_colours is None or not is_built_in:
            return table
        # A rule with colours of its own has states that are kinds of cell rather than stages of
        # dying, so a fade would mislead. Only the default palette uses the rule's own colours.
        table[2:] = np.reshape([_distinct_hue(state) for state in range(2, states)], (-1, 3))
        if self is PALETTES["classic"] and rule_colours:
            if rule._definition.file_text():  # a rule file's colours were made for Golly
                table[:2] = _GOLLY_BACKGROUND, _distinct_hue(1)
            table[list(rule_colours)] = list(rule_colours.values())
        return table

    def opacities(self, states: int, rule: Rule | None) -> Array:
        """The opacity, from 0 to 255, of each row of `for_states`."""
        if not any(map(_is_transparent, self.colours)):
            return np.full(AGES + 1 if self.by_age else states, _OPAQUE, np.uint8)
        # Opacities blend as the greys of a palette in black and white do.
        greys = ["black" if _is_transparent(colour) else "white" for colour in self.colours]
        if len(greys) == 2:
            greys.append(greys[1])  # so that dying cells fade by colour alone
        return Palette(tuple(greys), by_age=self.by_age).for_states(states, None)[:, 0]

    def require_fits(self, rules: Sequence[tuple[int, Rule | None]]) -> None:
        """Refuse a palette that names a state which no rule in the picture has.

        `rules` has each panel's number of states and its rule. Only `_Overrides` names states.
        """


@dataclass(frozen=True, slots=True)
class _Categorical(Palette):
    """One colour for each state. When they run out they repeat, darker and lighter in turn."""

    def for_states(self, states: int, rule: Rule | None) -> Array:
        colours = _rgb_array(self.colours)
        # A state's lap is how many times the colours, less the background, have been used up.
        laps, indices = np.divmod(np.arange(states - 1), len(colours) - 1)
        laps = laps[:, None]
        is_repeat = laps > 0
        base = colours[1 + indices].clip(min=_LEAST_SHADED_CHANNEL * is_repeat)
        black_or_white = 255 * (laps % 2 == 0)
        # Odd laps mix in black and even laps white. Each pair of laps takes a different share,
        # which goes up in steps of 0.19 and wraps round to stay between 0.3 and 0.75.
        share = is_repeat * (0.3 + (laps + 1) // 2 * 0.19 % 0.45)
        shades = base * (1 - share) + black_or_white * share
        return np.vstack([colours[0], shades]).round().astype(np.uint8)


@dataclass(frozen=True, slots=True)
class _ColourMap(Palette):
    """A continuous colour map, over which the states are spread from end to end.

    Under a Generations rule, live cells get its top and move down it as they die.
    """

    def for_states(self, states: int, rule: Rule | None) -> Array:
        positions = np.linspace(0, 1, states)
        if rule is not None and isinstance(rule.form, Tally) and is_generations_form(rule.form):
            positions[1:] = positions[:0:-1].copy()  # reverse all but state 0
        indices = np.minimum(positions * len(self.colours), len(self.colours) - 1).astype(int)
        return np.array([rgb(self.colours[index]) for index in indices], np.uint8)


@dataclass(frozen=True, slots=True)
class _Overrides(Palette):
    """The default colours, except that the state `named[i]` gets `colours[i]`."""

    named: tuple[object, ...] = ()

    def _indices_by_state(self, states: int, rule: Rule | None) -> dict[int, int]:
        """The index into `colours` for each state that the user named.

        Names that this rule lacks are skipped, since they may be for another panel's rule.
        """
        indices = {}
        for index, name in enumerate(self.named):
            with suppress(CellautoError):
                indices[parse_state(name, _state_names(rule), states)] = index
        return indices

    def require_fits(self, rules: Sequence[tuple[int, Rule | None]]) -> None:
        used: set[int] = set()
        for states, rule in rules:
            used.update(self._indices_by_state(states, rule).values())
        for index, name in enumerate(self.named):
            if index not in used:
                states, rule = rules[0]
                parse_state(name, _state_names(rule), states)  # raises if it is unknown
                raise CellautoError(f"the state {name} has two colours. Keep one.")

    def for_states(self, states: int, rule: Rule | None) -> Array:
        table = PALETTES["classic"].for_states(states, rule)
        for state, index in self._indices_by_state(states, rule).items():
            table[state] = rgb(self.colours[index])
        return table

    def opacities(self, states: int, rule: Rule | None) -> Array:
        opacities = np.full(states, _OPAQUE, np.uint8)
        for state, index in self._indices_by_state(states, rule).items():
            if _is_transparent(self.colours[index]):
                opacities[state] = 0
        return opacities


def _state_names(rule: Rule | None) -> Sequence[str]:
    return rule._definition.state_names() if rule else ()


def _is_transparent(colour: Any) -> bool:
    return str(colour).strip().lower() == "transparent"


def rgb(colour: Any) -> Colour:
    """The red, green and blue of a CSS colour. `transparent` is white."""
    from PIL import ImageColor

    if _is_transparent(colour):
        return 255, 255, 255
    try:
        red, green, blue, *_ = (min(channel, 255) for channel in ImageColor.getrgb(colour))
    except (ValueError, TypeError, AttributeError):
        raise CellautoError(
            f'{short_repr(colour)} is not a colour. Use a name like teal, or "#ff0000" in quotes.'
        ) from None
    return red, green, blue


def _rgb_array(colours: Sequence[str]) -> Array:
    return np.array([rgb(colour) for colour in colours], float)


def _gradient(stops: Sequence[Array], positions: Array) -> Array:
    """The colours at positions from 0 to 1 along a gradient through evenly spaced stops."""
    stop_positions = np.linspace(0, 1, len(stops))
    channels = [np.interp(positions, stop_positions, channel) for channel in np.transpose(stops)]
    return np.stack(channels, axis=1)


def _distinct_hue(state: int) -> list[int]:
    """A colour that is far from those of the neighbouring states."""
    channels = colorsys.hls_to_rgb(state * _GOLDEN_ANGLE % 1, 0.5, 0.7)
    return [round(255 * channel) for channel in channels]


PALETTES = {
    "classic": Palette(("#ffffff", "#000000"), "Black on white; dying cells fade through grey."),
    "night": Palette(
        ("#000000", "#ffffff", "#5b8cff", "#141c4a"), "White on black, fading through blue."
    ),
    "fire": Palette(
        ("#120607", "#ffe9a8", "#ff8a1f", "#c62a14", "#4a0d10"), "Flames that cool to embers."
    ),
    "ocean": Palette(("#04182b", "#d9fbff", "#2bb7d6", "#0b3d66"), "Foam on deep water."),
    "forest": Palette(("#f4f1e4", "#1d4d2b", "#7fae5a", "#dcd9a8"), "Dark green on cream."),
    "phosphor": Palette(("#03100a", "#4dff88", "#149447", "#06351c"), "An old green screen."),
    "blueprint": Palette(("#123a73", "#ffffff", "#8fb8ec", "#27528f"), "White on blue."),
    "age": Palette(
        ("#ffffff", "#f59f00", "#e8384f", "#8a2be2", "#14213d"),
        "Colour by age: newborn cells are amber, and old ones navy.",
        by_age=True,
    ),
    # Masataka Okabe and Kei Ito's.
    "colour-blind": _Categorical(
        (
            *("#ffffff", "#0072b2", "#e69f00", "#000000", "#56b4e9"),
            *("#d55e00", "#f0e442", "#009e73", "#cc79a7"),
        ),
        "For many kinds of cell. Colour-blind readers can tell the first nine apart.",
    ),
}


def parse_palette(value: Any) -> Palette:
    """Make a palette from a name, a list of colours with the background first, or a mapping."""
    if isinstance(value, Palette):
        return value
    if isinstance(value, str):
        if not re.search("[,=]", value):
            return _palette_named(value)
        value = _split_flag(value)
    if isinstance(value, Mapping) and value:
        palette: Palette = _Overrides(tuple(value.values()), named=tuple(value))
    elif isinstance(value, list | tuple) and len(value) > 1:
        palette = Palette(tuple(value))
    else:
        raise CellautoError(
            'a palette is a name, two or more colours like [white, "#ff0000"], '
            "or colours by state like {1: teal}."
        )
    for colour in palette.colours:
        rgb(colour)  # raises if it is no colour
    return palette


def _split_flag(text: str) -> list[str] | dict[str, str]:
    """Read a command line's `white,teal` as a list, or its `1=teal,2=red` as a mapping."""
    parts = [part.strip() for part in _COMMA_OUTSIDE_BRACKETS.split(text)]
    if all("=" in part for part in parts):
        return dict(re.split(r"\s*=\s*", part, maxsplit=1) for part in parts)
    return parts


def _palette_named(name: str) -> Palette:
    """A built-in palette or, failing that, one of matplotlib's colour maps."""
    key = folded_name(name).replace("color", "colour")
    for palette_name, palette in PALETTES.items():
        if folded_name(palette_name) == key:
            return palette
    maps = load_matplotlib().colormaps
    by_lower_case = {map_name.lower(): map_name for map_name in maps}
    spelling = name if name in maps else by_lower_case.get(name.lower())
    if spelling is None:
        otherwise = f"Choose one of: {', '.join(PALETTES)}, or a colour map such as viridis."
        hint = suggestion(name, [*maps, *PALETTES], otherwise)
        raise CellautoError(f"unknown palette {short_repr(name)}. {hint}")
    colour_map = maps[spelling]
    rows = colour_map(np.arange(colour_map.N), bytes=True)[:, :3]
    colours = tuple(f"#{row.tobytes().hex()}" for row in rows)
    return _Categorical(colours) if len(colours) <= _MOST_CATEGORIES else _ColourMap(colours)
