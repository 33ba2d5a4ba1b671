"""The sentences that explain a verdict.

They are filled in from a rule's measures:

    activity     the share of cells that fit no short cycle
    damage       how far flipping a few cells of a soup changed its future: 0 not at all, 1 wholly
    flicker      how much of the pattern changed in the last step
    settle_time  the generation at which the world began to repeat, or None
    period       the period with which it repeats, or None
"""

from collections.abc import Mapping
from typing import Any

from cellauto._analysis.classify.settings import VERDICT_GENERATION
from cellauto._rules.families.counts import listed_in_words

SPREADING_DAMAGE = 0.7  # with this much damage, the flipped cells have changed the whole world
_LOCAL_DAMAGE = 0.2  # with less than this, their effect has stayed local


def reason_for(
    verdict: str, measures: Mapping[str, Any], votes: Mapping[str, int], generations: int
) -> str:
    """Explain a verdict from its typical measures, and from how many soups got each verdict."""
    sentences = [_describe_behaviour(verdict, measures)]
    if generations > VERDICT_GENERATION:
        sentences.append(f"The verdict is taken at generation {VERDICT_GENERATION:,}.")
    if votes[verdict] < sum(votes.values()):
        sentences.append(_describe_split(verdict, votes))
    return " ".join(sentences)


def _describe_behaviour(verdict: str, measures: Mapping[str, Any]) -> str:
    when = _settle_time_phrase(measures["settle_time"])
    flips = f"a few flipped cells {_effect_of_flips(verdict, measures['damage'])}"
    activity = f"{_percent(measures['activity'])} of cells fit no cycle"
    match verdict:
        case "dies":
            return f"Every cell ends in the same state{when}."
        case "chaotic":
            course = f"It boils until it settles{when}" if when else "It never calms"
            return f"{course}: {activity}, and {flips}."
        case "complex" if not measures["activity"]:
            return f"It settles{when}, but only after a long unrest in which {flips}."
        case "complex":
            ending = f" It settles{when}." if when else ""
            return (
                f"Most of the world calms down ({activity}), "
                f"yet activity lasts and {flips}.{ending}"
            )
        case "static":
            changing = _percent(measures["flicker"])
            return f"It freezes{when}: {changing} of it still changes, and {flips}."
        case _:  # periodic
            period = measures["period"]
            cycle = f"a cycle of period {period}" if period else "mostly short cycles"
            return f"It falls into {cycle}{when}, and {flips}."


def _settle_time_phrase(settle_time: int | None) -> str:
    """Words to follow a verb, with a leading space. Empty if the world never settled."""
    if settle_time is None:
        return ""
    if settle_time == 0:
        return " from the start"
    return f" at about generation {settle_time:,}"


def _effect_of_flips(verdict: str, damage: float) -> str:
    if damage < _LOCAL_DAMAGE:
        return "heal or stay local"
    if damage < SPREADING_DAMAGE:
        return "affect only part of it"
    if verdict in ("static", "periodic"):
        return "alter what is left"
    return "spread over the whole world"


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"


def _describe_split(verdict: str, votes: Mapping[str, int]) -> str:
    """Say how many soups got each verdict: the rule's own first, then the commonest."""
    others = [other for other, count in votes.items() if count and other != verdict]
    others.sort(key=lambda other: -votes[other])
    phrases = [_vote_phrase(votes[name], name) for name in (verdict, *others)]
    return f"The {sum(votes.values())} soups are split: {listed_in_words(phrases, 'and')}."


def _vote_phrase(count: int, verdict: str) -> str:
    if verdict == "dies":
        return "1 dies" if count == 1 else f"{count} die"
    return f"1 is {verdict}" if count == 1 else f"{count} are {verdict}"
