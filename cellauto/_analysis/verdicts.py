"""From measures to a verdict, and the sentence that gives the reason."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from cellauto._analysis.measures import Measures, Series
from cellauto._analysis.trial import Settings
from cellauto._core.box import Array
from cellauto._core.rule import Rule

VERDICTS = ("dies", "static", "periodic", "complex", "chaotic")
EVIDENCE = ("activity", "damage", "density", "entropy", "settle_time", "period", "growth")

CHAOTIC_ACTIVITY = 0.18
SPREADING_DAMAGE = 0.7
LASTING_ACTIVITY = 0.001
STATIC_FLICKER = 0.02


@dataclass(frozen=True, slots=True)
class Classification:
    """A rule's verdict and its evidence. Each measure is its median over the soups.

    activity     share of cells that differ from the best match up to 60 generations apart
    damage       how far a twin with a few cells flipped has drifted: 0 healed, 1 unrelated
    density      share of cells not in state 0
    entropy      bits a cell in blocks of four: 0 uniform, 1 noise
    settle_time  when the world began to repeat, to within 20 generations; None if it never did
    period       its period at the end; None if there is none up to 60
    growth       the population of an 8x8 seed after 60 generations, over that at the start
    spread       each measure's least and greatest value over the soups
    agreeing     how many soups would get this verdict alone
    """

    rule: str
    name: str
    verdict: str
    reason: str
    activity: float
    damage: float
    density: float
    entropy: float
    settle_time: int | None
    period: int | None
    growth: float
    spread: Mapping[str, tuple[float | None, float | None]]
    agreeing: int
    settings: Settings
    _rule: Rule | None = field(default=None, repr=False, compare=False)
    _series: Series | None = field(default=None, repr=False, compare=False)

    def record(self) -> dict[str, Any]:
        """One flat row, as in a CSV of results."""
        settings = {
            "soup_density" if k == "density" else k: v for k, v in asdict(self.settings).items()
        }
        measures = {name: getattr(self, name) for name in EVIDENCE}
        spreads = {
            f"{name}_{end}": value
            for name in EVIDENCE
            for end, value in zip(("min", "max"), self.spread[name])
        }
        return {
            "rule": self.rule,
            "verdict": self.verdict,
            **measures,
            "agreeing": self.agreeing,
            **spreads,
            **settings,
        }


def _verdicts(values: Mapping[str, Array]) -> Array:
    """Indices into VERDICTS. The first test that holds decides."""
    tests = {
        "dies": values["variety"] == 0,
        "chaotic": values["activity"] >= CHAOTIC_ACTIVITY,
        "complex": (values["damage"] >= SPREADING_DAMAGE)
        & (values["early_activity"] >= LASTING_ACTIVITY),
        "static": values["flicker"] <= STATIC_FLICKER,
    }
    return np.select(
        list(tests.values()), list(map(VERDICTS.index, tests)), VERDICTS.index("periodic")
    )


def classifications(
    rules: list[str], measures: Measures, settings: Settings
) -> Iterator[Classification]:
    ordered = {name: np.sort(values, axis=1) for name, values in measures.values.items()}
    medians = {name: values[:, (settings.soups - 1) // 2] for name, values in ordered.items()}
    verdicts = _verdicts(medians)
    agreeing = (_verdicts(measures.values) == verdicts[:, None]).sum(axis=1)
    for index, rule in enumerate(rules):
        middle = {name: _plain(name, values[index]) for name, values in medians.items()}
        spread = {
            n: (_plain(n, ordered[n][index, 0]), _plain(n, ordered[n][index, -1])) for n in EVIDENCE
        }
        verdict = VERDICTS[verdicts[index]]
        yield Classification(
            rule,
            rule,
            verdict,
            _reason(verdict, middle),
            **{name: middle[name] for name in EVIDENCE},
            spread=spread,
            agreeing=int(agreeing[index]),
            settings=settings,
            _series=measures.series,
        )


def _plain(name: str, value: float) -> Any:
    if name in ("settle_time", "period"):
        return None if value == np.inf else int(value)
    return round(float(value), 5)


def _reason(verdict: str, m: Mapping[str, Any]) -> str:
    def percent(share: float) -> str:
        return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"

    when = "" if m["settle_time"] is None else f" at about generation {m['settle_time']}"
    flips = "a few flipped cells spread over the whole world"
    if m["damage"] < SPREADING_DAMAGE:
        flips = "a few flipped cells " + (
            "heal or stay local" if m["damage"] < 0.2 else "affect only part of it"
        )
    elif verdict in ("static", "periodic"):
        flips = "it settles early, although a few flipped cells alter where"
    match verdict:
        case "dies":
            return f"Every cell ends in the same state{when}."
        case "chaotic":
            return f"It never calms: {percent(m['activity'])} of cells fit no cycle, and {flips}."
        case "complex":
            return (
                f"Most of the world calms down ({percent(m['activity'])} of cells fit no cycle), "
                f"yet activity lasts and {flips}."
            )
        case "static":
            return f"It freezes{when}: {percent(m['flicker'])} of it still changes, and {flips}."
    cycle = f"a cycle of period {m['period']}" if m["period"] else "mostly short cycles"
    return f"It falls into {cycle}{when}, and {flips}."
