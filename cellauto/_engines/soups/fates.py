"""How a soup can end, and when it is given up. docs/search.md says the same in words.

The kernel and the search in plain Python share these, so that they reach the same results.
"""

from typing import Any, NamedTuple

from cellauto._engines.native.jit import helper

FATES = "die", "settle", "grow", "explode", "linger"
DIES, SETTLES, GROWS, EXPLODES, LINGERS = range(len(FATES))  # those after SETTLES were given up

STRIDE = 8  # generations from one count of the population to the next
LONGEST_POPULATION_PERIOD = 32  # that is watched for, in strides
LONGEST_PERIOD = 1024  # of one object, in generations

# A spaceship escapes a soup that is given up if nothing is ahead of it in its lanes: the strips,
# each 2**LANE_BITS cells wide, that run in its direction of travel.
LANE_BITS = 3
ESCAPING_SHIP_CELLS = 256  # at most
ESCAPING_SHIP_PERIOD = 128  # at most

_OVERDUE_AGE = 2**13
_OVERDUE_AGE_IF_CONFINED = 2**11
_LEAST_PERIODS_OF_GROWTH = 6  # in a soup's whole life


class SoupLimits(NamedTuple):
    """When a soup is given up.

    A soup is *confined* if it has reached no new ground in the later half of its life.
    """

    most_cells: int  # for each copy of the block in a symmetric soup
    confined_age: int  # from this age, a confined soup lingers
    growth_age: int  # from this age, a soup that grows steadily is taken for a gun or puffer
    last_age: int  # at this age, any soup is stopped


@helper
def is_proof_overdue(age: int, confined: bool) -> bool:
    """Whether a soup is old enough to be tested for settling, even with no period in sight."""
    return age >= (_OVERDUE_AGE_IF_CONFINED if confined else _OVERDUE_AGE)


@helper
def steady_growth(history: Any) -> tuple[int, int]:
    """The period in strides of a population's growth, and the cells gained in each period.

    The gain must have held for the later half of the history. If none has, both are 0.
    """
    now = len(history) - 1
    for period in range(1, now // _LEAST_PERIODS_OF_GROWTH + 1):
        gain = history[now] - history[now - period]
        earliest = now // 2 + period
        stride = now
        while stride >= earliest and history[stride] - history[stride - period] == gain:
            stride -= 1
        if gain > 0 and stride < earliest:
            return period, gain
    return 0, 0
