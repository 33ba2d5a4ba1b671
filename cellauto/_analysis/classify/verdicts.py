"""`Classification`, and how the measures of a rule's soups become one.

Each soup gets a verdict from a few thresholds. The rule gets the commonest of those verdicts, and
the median of each measure.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellauto._analysis.classify.evidence import Evidence, MeasureSeries
from cellauto._analysis.classify.reasons import SPREADING_DAMAGE, reason_for
from cellauto._analysis.classify.settings import Settings, settings_in_words
from cellauto._analysis.classify.theory import THEORY_COLUMNS, theory_of
from cellauto._core.box import Array
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._support.errors import CellautoError

VERDICTS = ("dies", "static", "periodic", "complex", "chaotic")  # from the calmest to the wildest
# The measures that a classification reports. A few more help to decide its verdict.
EVIDENCE = ("activity", "damage", "density", "entropy", "settle_time", "period", "growth")

# The thresholds that `_soup_verdicts` applies.
_CHAOTIC_ACTIVITY = 0.18
_LASTING_ACTIVITY = 0.001
_STATIC_FLICKER = 0.02

_DECIMAL_PLACES = 5


class ClassificationData(NamedTuple):
    """What a classification keeps so that it can be filmed, plotted or listed soup by soup."""

    rule: Rule
    resources: Resources
    series: MeasureSeries
    soup_rows: Callable[[], list[dict[str, Any]]]  # gives each soup's verdict and measures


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
    _data: ClassificationData | None = field(default=None, repr=False, compare=False)

    def record(self) -> dict[str, Any]:
        """One flat row, as in a CSV of results, with Langton's lambda and the mean field."""
        row: dict[str, Any] = {"rule": self.rule, "verdict": self.verdict}
        for name in EVIDENCE:
            row[name] = getattr(self, name)
        row["agreeing"] = self.agreeing
        for name in EVIDENCE:
            row[f"{name}_min"], row[f"{name}_max"] = self.spread[name]
        return row | _settings_and_theory(self)


def classifications(
    rules: Sequence[Rule], evidence: Evidence, settings: Settings, resources: Resources
) -> Iterator[Classification]:
    """Classify each of the rules of a batch from the measures of its soups."""
    values = evidence.values  # by measure, an array [rule, soup]
    soup_verdicts = _soup_verdicts(values)
    verdicts, votes = _vote(soup_verdicts)
    medians = _medians(values, among=np.ones_like(soup_verdicts))
    # Without a majority, the medians of all the soups need not bear the verdict out. The reason
    # then quotes the medians of the soups that got that verdict.
    has_majority = 2 * votes.max(axis=1, keepdims=True) > settings.soups
    quoted_medians = _medians(values, among=has_majority | (soup_verdicts == verdicts[:, None]))
    least = {name: values[name].min(axis=1) for name in EVIDENCE}
    greatest = {name: values[name].max(axis=1) for name in EVIDENCE}

    for index, rule in enumerate(rules):
        text = str(rule)
        verdict = VERDICTS[verdicts[index]]
        rule_votes = dict(zip(VERDICTS, votes[index].tolist()))
        quoted = {name: _reported(name, column[index]) for name, column in quoted_medians.items()}
        soup_rows = partial(_soup_rows, values, soup_verdicts, index)
        yield Classification(
            rule=text,
            name=text,
            verdict=verdict,
            reason=reason_for(verdict, quoted, rule_votes, settings.generations),
            **{name: _reported(name, medians[name][index]) for name in EVIDENCE},
            spread={
                name: (_reported(name, least[name][index]), _reported(name, greatest[name][index]))
                for name in EVIDENCE
            },
            agreeing=rule_votes[verdict],
            settings=settings,
            _data=ClassificationData(rule, resources, evidence.series, soup_rows),
        )


def classification_data(result: Classification) -> ClassificationData:
    """What is needed to show a classification. One that the user built lacks it, and is refused."""
    if result._data is None:
        raise CellautoError(f"{result.name} cannot be shown. Classify it again with `compare`.")
    return result._data


def theory_for(result: Classification) -> dict[str, float | None]:
    """Langton's lambda and the mean field of a classified rule, as columns of a table."""
    return theory_of(result._data.rule.form) if result._data else dict.fromkeys(THEORY_COLUMNS)


def soup_records(result: Classification) -> list[dict[str, Any]]:
    """A flat row for each soup of a classification."""
    shared = _settings_and_theory(result)
    return [
        {"rule": result.rule, **row, **shared} for row in classification_data(result).soup_rows()
    ]


def describe_conditions(results: Iterable[Classification]) -> list[str]:
    """Describe each of the settings under which these classifications were made.

    The commonest comes first, and each of the others names its rules.
    """
    names_by_settings = defaultdict(list)
    for result in results:
        words = settings_in_words(result.settings, classification_data(result).rule.one_dimensional)
        names_by_settings[words].append(result.name)
    commonest = max(names_by_settings, key=lambda words: len(names_by_settings[words]))
    del names_by_settings[commonest]
    others = [f"{words} for {', '.join(names)}" for words, names in names_by_settings.items()]
    return [commonest, *others]


def _soup_verdicts(values: Mapping[str, Array]) -> Array:
    """An index into `VERDICTS` for each [rule, soup]. The first test that holds decides.

    Three of the measures are not among those that `Classification` reports:

    early_activity  the activity a quarter of the way to the verdict
    variety         the share of cells outside the commonest state
    flicker         the share of cells that changed in the last step, divided by the variety
    """
    damage_spreads = values["damage"] >= SPREADING_DAMAGE
    activity_lasts = values["early_activity"] >= _LASTING_ACTIVITY
    tests = {
        "dies": values["variety"] == 0,
        "chaotic": values["activity"] >= _CHAOTIC_ACTIVITY,
        "complex": damage_spreads & activity_lasts,
        "static": values["flicker"] <= _STATIC_FLICKER,
    }
    indices = [VERDICTS.index(verdict) for verdict in tests]
    return np.select(list(tests.values()), indices, default=VERDICTS.index("periodic"))


def _vote(soup_verdicts: Array) -> tuple[Array, Array]:
    """Each rule's commonest verdict, and the count of its soups as an array [rule, verdict].

    A tie goes to the verdict that is nearer to the median soup's.
    """
    verdicts = np.arange(len(VERDICTS))
    votes = (soup_verdicts[:, :, None] == verdicts).sum(axis=1)
    from_median = np.abs(verdicts - np.median(soup_verdicts, axis=1, keepdims=True))
    tie_breaker = from_median / len(VERDICTS)  # always less than one vote
    return np.argmax(votes - tie_breaker, axis=1), votes


def _medians(values: Mapping[str, Array], among: Array) -> dict[str, Array]:
    """For each measure and rule, the lower median over the soups that `among` marks."""
    rules = np.arange(len(among))
    middles = (among.sum(axis=1) - 1) // 2
    medians = {}
    for name, by_soup in values.items():
        in_order = np.sort(np.where(among, by_soup, np.nan), axis=1)  # NaN sorts last
        medians[name] = in_order[rules, middles]
    return medians


def _reported(name: str, value: float) -> Any:
    """A measure as users see it: a rounded float, a whole number, or None for "never"."""
    if name in ("settle_time", "period"):
        return None if value == np.inf else int(value)
    return round(float(value), _DECIMAL_PLACES)


def _soup_rows(
    values: Mapping[str, Array], soup_verdicts: Array, rule: int
) -> list[dict[str, Any]]:
    """The number, verdict and measures of each soup of one rule in a batch."""
    rows = []
    for soup, verdict in enumerate(soup_verdicts[rule]):
        measures = {name: _reported(name, values[name][rule, soup]) for name in EVIDENCE}
        rows.append({"soup": soup, "verdict": VERDICTS[verdict], **measures})
    return rows


def _settings_and_theory(result: Classification) -> dict[str, Any]:
    """The last columns of a row. The soup's density is renamed, since a measure has that name."""
    settings = {
        "soup_density" if name == "density" else name: value
        for name, value in asdict(result.settings).items()
    }
    return settings | theory_for(result)
