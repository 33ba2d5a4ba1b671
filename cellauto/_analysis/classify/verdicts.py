"""From measures to a verdict, and the sentence that gives the reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellauto._analysis.classify.evidence import Evidence
from cellauto._analysis.classify.settings import JUDGED_AT, Settings, settings_in_words
from cellauto._analysis.classify.theory import THEORY, theory_of
from cellauto._core.box import Array
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._rules.families.counts import listed_in_words
from cellauto._support.errors import CellautoError

VERDICTS = ("dies", "static", "periodic", "complex", "chaotic")
EVIDENCE = ("activity", "damage", "density", "entropy", "settle_time", "period", "growth")

CHAOTIC_ACTIVITY = 0.18
SPREADING_DAMAGE = 0.7
LASTING_ACTIVITY = 0.001
STATIC_FLICKER = 0.02


class ClassificationData(NamedTuple):
    """What a film or a plot of a classification needs."""

    rule: Rule
    resources: Resources
    series: dict[int, list[Array]]
    soups: Callable[[], list[dict[str, Any]]]  # each one's verdict and evidence


@dataclass(frozen=True, slots=True)
class Classification:
    """A rule's verdict and its evidence. Each measure is its median over the soups.

    The verdict is the one that most soups get. In a run of more than 1,000 generations it is
    given at generation 1,000, and activity and damage are measured there.

    activity     share of cells that differ from the best match up to 60 generations apart
    damage       how far a twin with a few cells flipped has drifted: 0 healed, 1 unrelated
    density      share of cells not in state 0
    entropy      bits a cell in blocks of four: 0 uniform, 1 noise
    settle_time  when the world began to repeat, to within 20 generations; None if it never did
    period       its period at the end; None if there is none up to 60
    growth       the population of an 8x8 seed after 60 generations, over that at the start
    spread       each measure's least and greatest value over the soups
    agreeing     how many soups get this verdict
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
    _trial: ClassificationData | None = field(default=None, repr=False, compare=False)

    def record(self) -> dict[str, Any]:
        """One flat row, as in a CSV of results, with Langton's lambda and the mean field."""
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
            **_conditions(self),
        }


def _conditions(result: Classification) -> dict[str, Any]:
    settings = {
        "soup_density" if k == "density" else k: v for k, v in asdict(result.settings).items()
    }
    return settings | theory_for(result)


def theory_for(result: Classification) -> dict[str, float | None]:
    return theory_of(result._trial.rule.form) if result._trial else dict.fromkeys(THEORY)


def soup_records(result: Classification) -> list[dict[str, Any]]:
    conditions = _conditions(result)
    return [{"rule": result.rule, **soup, **conditions} for soup in data_of(result).soups()]


def _each_soup(values: Mapping[str, Array], verdicts: Array, rule: int) -> list[dict[str, Any]]:
    return [
        {"soup": soup, "verdict": VERDICTS[verdict]}
        | {name: _plain(name, values[name][rule, soup]) for name in EVIDENCE}
        for soup, verdict in enumerate(verdicts[rule])
    ]


def data_of(result: Classification) -> ClassificationData:
    if result._trial is None:
        raise CellautoError(f"{result.name} cannot be shown. Classify it again with `compare`.")
    return result._trial


def conditions_of(results: Iterable[Classification]) -> list[str]:
    """Each of the settings that they were made under, in words, with its rules if they differ."""
    names = defaultdict(list)
    for r in results:
        names[settings_in_words(r.settings, data_of(r).rule.one_dimensional)].append(r.name)
    usual = max(names, key=lambda words: len(names[words]))
    return [usual, *(f"{w} for {', '.join(own)}" for w, own in names.items() if w != usual)]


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


def _commonest(verdicts: Array) -> tuple[Array, Array]:
    """Each rule's verdict, and its soups for each verdict. A tie goes towards the middle soup."""
    kinds = np.arange(len(VERDICTS))
    votes = (verdicts[:, :, None] == kinds).sum(axis=1)
    from_middle = np.abs(kinds - np.median(verdicts, axis=1, keepdims=True))
    return np.argmax(votes - from_middle / len(VERDICTS), axis=1), votes


def _medians(values: Mapping[str, Array], among: Array) -> dict[str, Array]:
    """For each rule, the lower median of each measure over the marked soups."""
    middle = np.arange(len(among)), (among.sum(axis=1) - 1) // 2
    return {n: np.sort(np.where(among, v, np.nan), axis=1)[middle] for n, v in values.items()}


def classifications(
    rules: Sequence[Rule], evidence: Evidence, settings: Settings, resources: Resources
) -> Iterator[Classification]:
    values, of_soups = evidence.values, _verdicts(evidence.values)
    verdicts, votes = _commonest(of_soups)
    medians = _medians(values, np.ones_like(of_soups))
    # Without a majority the medians need not bear the verdict out, so its own soups speak for it.
    majority = 2 * votes.max(axis=1, keepdims=True) > settings.soups
    typical = _medians(values, majority | (of_soups == verdicts[:, None]))
    ranges = {name: (values[name].min(axis=1), values[name].max(axis=1)) for name in EVIDENCE}
    for index, rule in enumerate(rules):
        verdict, counts = VERDICTS[verdicts[index]], dict(zip(VERDICTS, votes[index].tolist()))
        grounds = {name: _plain(name, column[index]) for name, column in typical.items()}
        sentences = _reason(verdict, grounds), _horizon(settings), _split(verdict, counts)
        yield Classification(
            text := str(rule),
            text,
            verdict,
            " ".join(filter(None, sentences)),
            **{name: _plain(name, medians[name][index]) for name in EVIDENCE},
            spread={
                name: (_plain(name, least[index]), _plain(name, most[index]))
                for name, (least, most) in ranges.items()
            },
            agreeing=counts[verdict],
            settings=settings,
            _trial=ClassificationData(
                rule, resources, evidence.series, partial(_each_soup, values, of_soups, index)
            ),
        )


def _plain(name: str, value: float) -> Any:
    if name in ("settle_time", "period"):
        return None if value == np.inf else int(value)
    return round(float(value), 5)


def _reason(verdict: str, m: Mapping[str, Any]) -> str:
    def percent(share: float) -> str:
        return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"

    when = "" if m["settle_time"] is None else f" at about generation {m['settle_time']:,}"
    when = " from the start" if m["settle_time"] == 0 else when
    flips = "a few flipped cells spread over the whole world"
    if m["damage"] < SPREADING_DAMAGE:
        flips = "a few flipped cells " + (
            "heal or stay local" if m["damage"] < 0.2 else "affect only part of it"
        )
    elif verdict in ("static", "periodic"):
        flips = "a few flipped cells alter what is left"
    match verdict:
        case "dies":
            return f"Every cell ends in the same state{when}."
        case "chaotic":
            course = f"It boils until it settles{when}" if when else "It never calms"
            return f"{course}: {percent(m['activity'])} of cells fit no cycle, and {flips}."
        case "complex" if not m["activity"]:
            return f"It settles{when}, but only after a long unrest in which {flips}."
        case "complex":
            return (
                f"Most of the world calms down ({percent(m['activity'])} of cells fit no cycle), "
                f"yet activity lasts and {flips}." + f" It settles{when}." * bool(when)
            )
        case "static":
            return f"It freezes{when}: {percent(m['flicker'])} of it still changes, and {flips}."
    cycle = f"a cycle of period {m['period']}" if m["period"] else "mostly short cycles"
    return f"It falls into {cycle}{when}, and {flips}."


def _horizon(settings: Settings) -> str:
    return f"The verdict is taken at generation {JUDGED_AT:,}." * (settings.generations > JUDGED_AT)


def _split(verdict: str, counts: Mapping[str, int]) -> str:
    """Nothing if the soups agree."""
    others = sorted((v for v in counts if counts[v] and v != verdict), key=lambda v: -counts[v])
    if not others:
        return ""
    shares = [_so_many(counts[name], name) for name in (verdict, *others)]
    return f"The {sum(counts.values())} soups are split: {listed_in_words(shares, 'and')}."


def _so_many(count: int, verdict: str) -> str:
    if verdict == "dies":
        return f"{count} {'dies' if count == 1 else 'die'}"
    return f"{count} {'is' if count == 1 else 'are'} {verdict}"
