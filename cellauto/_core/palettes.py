"""Colour schemes."""

import colorsys
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally, fades
from cellauto._core.rule import Colour, Rule
from cellauto._core.states import state_called
from cellauto._support.errors import CellautoError, short_repr, suggestion
from cellauto._support.plot_library import load_matplotlib
from cellauto._support.registry import folded_name

AGES = 48  # generations, after which a cell's colour stops changing
_MOST_DISTINCT = 20  # colours in a map that lists them, rather than blends them


@dataclass(frozen=True, slots=True)
class Palette:
    """The background, the live colour, then any colours that dying or ageing cells pass through."""

    colours: tuple[str, ...]
    character: str = ""
    by_age: bool = False

    def opacities(self, states: int, rule: Rule | None) -> Array:
        """From 0 to 255, for each row of `for_states`."""
        if not any(map(_is_clear, self.colours)):
            return np.full(AGES + 1 if self.by_age else states, 255, np.uint8)
        marks = ["black" if _is_clear(colour) else "white" for colour in self.colours]
        marks += marks[1:] * (len(marks) == 2)  # so that dying cells fade by colour alone
        return Palette(tuple(marks), by_age=self.by_age).for_states(states, None)[:, 0]

    def require_fits(self, rules: Sequence[tuple[int, Rule | None]]) -> None:
        """Given each panel's number of states, and its rule."""

    def for_states(self, states: int, rule: Rule | None) -> Array:
        """A row of red, green and blue for each state."""
        own = rule._definition.colours() if rule else None
        background, *stops = np.array([rgb(c) for c in self.colours], float)
        if self.by_age:
            ages = _along(stops, np.linspace(0, 1, AGES) ** 0.5)
            return np.vstack([background, ages]).astype(np.uint8)
        if len(stops) == 1:
            stops += [0.5 * stops[0] + 0.5 * background, 0.12 * stops[0] + 0.88 * background]
        dying = _along(stops[1:], np.linspace(0, 1, states - 2))
        table = np.vstack([background, stops[0], dying]).round().astype(np.uint8)
        if own is not None and self.character:  # the states are kinds, not stages
            table[2:] = np.reshape([_distinct_hue(state) for state in range(2, states)], (-1, 3))
            if self is PALETTES["classic"] and own:
                if rule and rule._definition.file_text():  # made for Golly's dark grey
                    table[:2] = (48, 48, 48), _distinct_hue(1)
                table[list(own)] = list(own.values())
        return table


@dataclass(frozen=True, slots=True)
class _Listed(Palette):
    """A colour a state. When those run out they come round again, darker and lighter in turn."""

    def for_states(self, states: int, rule: Rule | None) -> Array:
        background, *others = np.array([rgb(c) for c in self.colours], float)
        laps, places = np.divmod(np.arange(states - 1)[:, None], len(others))
        towards, way = 255 * (laps % 2 == 0), (laps > 0) * (0.3 + (laps + 1) // 2 * 0.19 % 0.45)
        shades = (
            np.array(others)[places[:, 0]].clip(min=60 * (laps > 0)) * (1 - way) + towards * way
        )
        return np.vstack([background, shades]).round().astype(np.uint8)


@dataclass(frozen=True, slots=True)
class _Spread(Palette):
    """Over a colour map from end to end. Live cells get its top, and fade down it as they die."""

    def for_states(self, states: int, rule: Rule | None) -> Array:
        stages = rule is not None and isinstance(rule.form, Tally) and fades(rule.form)
        places = np.linspace(0, 1, states)
        places[1:] = places[:0:-1].copy() if stages else places[1:]
        rows = np.minimum(places * len(self.colours), len(self.colours) - 1).astype(int)
        return np.array([rgb(self.colours[row]) for row in rows], np.uint8)


@dataclass(frozen=True, slots=True)
class _ByState(Palette):
    """The usual colours, but for the states that are named."""

    named: tuple[object, ...] = ()

    def _found(self, states: int, rule: Rule | None) -> dict[int, int]:
        """From each state to its place in the list. Beside other rules, some are not this one's."""
        found = {}
        for place, name in enumerate(self.named):
            with suppress(CellautoError):
                found[
                    state_called(name, rule._definition.state_names() if rule else (), states)
                ] = place
        return found

    def require_fits(self, rules: Sequence[tuple[int, Rule | None]]) -> None:
        used = {place for each in rules for place in self._found(*each).values()}
        for place in sorted(set(range(len(self.named))) - used):
            states, rule = rules[0]
            state_called(self.named[place], rule._definition.state_names() if rule else (), states)
            raise CellautoError(f"the state {self.named[place]} has two colours. Keep one.")

    def for_states(self, states: int, rule: Rule | None) -> Array:
        table = PALETTES["classic"].for_states(states, rule)
        for state, place in self._found(states, rule).items():
            table[state] = rgb(self.colours[place])
        return table

    def opacities(self, states: int, rule: Rule | None) -> Array:
        opacities = np.full(states, 255, np.uint8)
        for state, place in self._found(states, rule).items():
            opacities[state] *= not _is_clear(self.colours[place])
        return opacities


def _is_clear(colour: Any) -> bool:
    return str(colour).strip().lower() == "transparent"


def rgb(colour: Any) -> Colour:
    from PIL import ImageColor

    if _is_clear(colour):
        return 255, 255, 255
    try:
        red, green, blue, *_ = (min(channel, 255) for channel in ImageColor.getrgb(colour))
    except (ValueError, TypeError, AttributeError):
        raise CellautoError(
            f'{short_repr(colour)} is not a colour. Use a name like teal, or "#ff0000" in quotes.'
        ) from None
    return red, green, blue


def _along(stops: Sequence[Array], positions: Array) -> Array:
    at = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(positions, at, channel) for channel in np.transpose(stops)], 1)


def _distinct_hue(state: int) -> list[int]:
    golden = 0.381966
    return [round(255 * c) for c in colorsys.hls_to_rgb(state * golden % 1, 0.5, 0.7)]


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
    "colour-blind": _Listed(
        (
            *("#ffffff", "#0072b2", "#e69f00", "#000000", "#56b4e9"),
            *("#d55e00", "#f0e442", "#009e73", "#cc79a7"),
        ),
        "For many kinds of cell. Colour-blind readers can tell the first nine apart.",
    ),
}


def parse_palette(value: Any) -> Palette:
    """From a name, a list of colours that starts with the background, or colours by state."""
    if isinstance(value, Palette):
        return value
    if isinstance(value, str) and not re.search("[,=]", value):
        return _named(value)
    if isinstance(value, str):  # as a flag gives them
        value = [part.strip() for part in re.split(r",(?![^(]*\))", value)]
        if all("=" in part for part in value):
            value = dict(re.split(r"\s*=\s*", part, maxsplit=1) for part in value)
    if isinstance(value, Mapping) and value:
        palette: Palette = _ByState(tuple(value.values()), named=tuple(value))
    elif isinstance(value, list | tuple) and len(value) > 1:
        palette = Palette(tuple(value))
    else:
        raise CellautoError(
            'a palette is a name, two or more colours like [white, "#ff0000"], '
            "or colours by state like {1: teal}."
        )
    for colour in palette.colours:
        rgb(colour)
    return palette


def _named(name: str) -> Palette:
    key = folded_name(name).replace("color", "colour")
    if own := next((each for known, each in PALETTES.items() if folded_name(known) == key), None):
        return own
    maps = load_matplotlib().colormaps
    spelt = name if name in maps else {known.lower(): known for known in maps}.get(name.lower())
    if spelt is None:
        otherwise = f"Choose one of: {', '.join(PALETTES)}, or a colour map such as viridis."
        hint = suggestion(name, [*maps, *PALETTES], otherwise)
        raise CellautoError(f"unknown palette {short_repr(name)}. {hint}")
    rows = maps[spelt](np.arange(maps[spelt].N), bytes=True)[:, :3]
    colours = tuple(f"#{row.tobytes().hex()}" for row in rows)
    return _Listed(colours) if len(colours) <= _MOST_DISTINCT else _Spread(colours)
