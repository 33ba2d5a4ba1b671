"""How a soup can end, and when it is given up. docs/search.md says the same in words.

The compiled soup kernel and the search in plain Python share these constants and tests, so that
they reach the same results. Both count a soup's population once every *stride* of 8 generations.
"""

from typing import Any, NamedTuple

from cellauto._engines.native.jit import helper

# A soup dies out, settles into ash, grows steadily as a gun or puffer does, explodes past the limit
# on its size, or lingers: it is still active at the limit on its age.
FATES = "die", "settle", "grow", "explode", "linger"
DIES, SETTLES, GROWS, EXPLODES, LINGERS = range(len(FATES))  # those after SETTLES were given up

STRIDE = 8  # generations from one count of the population to the next
LONGEST_POPULATION_PERIOD = 32  # strides; the longest period looked for in the population
LONGEST_PERIOD = 1024  # of one object, in generations

# When a soup is given up, the spaceships that are escaping it are still counted. A ship is escaping
# if nothing is ahead of it in its lanes: the strips, each 2**LANE_BITS cells wide, that run in its
# direction of travel.
LANE_BITS = 3
ESCAPING_SHIP_CELLS = 256  # at most
ESCAPING_SHIP_PERIOD = 128  # at most

# From these generations on, a soup is tested for settling even if its population shows no period.
_OVERDUE_AGE = 2**13
_OVERDUE_AGE_IF_CONFINED = 2**11
_MIN_PERIODS_OF_GROWTH = 6  # a period of growth must fit this many times into the soup's life


class SoupLimits(NamedTuple):
    """When a soup is given up.

    A soup is *confined* if it has not spread any further in the later half of its life. Ages are in
    generations.
    """

    most_cells: int  # above this population, it explodes; a search scales it up for symmetric soups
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

    `history` is the population at each stride. The gain must have been the same throughout the
    later half of it. If there is no such period, the result is (0, 0).
    """
    now = len(history) - 1
    for period in range(1, now // _MIN_PERIODS_OF_GROWTH + 1):
        gain = history[now] - history[now - period]
        earliest = now // 2 + period
        stride = now
        while stride >= earliest and history[stride] - history[stride - period] == gain:
            stride -= 1
        if gain > 0 and stride < earliest:
            return period, gain
    return 0, 0
