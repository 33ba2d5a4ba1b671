"""The `setup` column of a study's table: one number for all the settings behind a row.

A resumed study recognises its rows by their setup and random seed. A setup is the sum of two
hashes, brought into the range of eleven-digit numbers. One hash is of the row's case. The other is
of its table: which measures are taken, and at which generations.
"""

from collections.abc import Mapping

_MIN_SETUP = 10**10  # every setup has eleven digits, which a spreadsheet does not round
_SETUP_COUNT = 9 * _MIN_SETUP


def case_numbers(digests: Mapping[int, str]) -> dict[int, int]:
    """A different number for each case, from its hexadecimal digest. Both are by case index."""
    numbers: dict[int, int] = {}
    taken = set()
    for case, digest in digests.items():
        number = int(digest, 16) % _SETUP_COUNT
        while number in taken:  # on a collision, take the next free number
            number = (number + 1) % _SETUP_COUNT
        taken.add(number)
        numbers[case] = number
    return numbers


def setups_for(numbers: Mapping[int, int], table_number: int) -> dict[int, int]:
    """Each case's setup in one table, from `case_numbers` and the hash of that table."""
    return {
        case: _MIN_SETUP + (number + table_number) % _SETUP_COUNT
        for case, number in numbers.items()
    }
