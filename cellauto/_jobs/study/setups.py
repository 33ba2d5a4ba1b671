"""The `setup` column: one number that stands for all that a study's row depends on."""

from collections.abc import Mapping

_LEAST = 10**10  # so that each has eleven digits, which a spreadsheet leaves alone
_COUNT = 9 * _LEAST


def case_numbers(digests: Mapping[int, str]) -> dict[int, int]:
    """A different number for each case, from its hexadecimal digest."""
    numbers: dict[int, int] = {}
    taken = set()
    for case, digest in digests.items():
        number = int(digest, 16) % _COUNT
        while number in taken:
            number = (number + 1) % _COUNT
        taken.add(number)
        numbers[case] = number
    return numbers


def setups_for(numbers: Mapping[int, int], table_number: int) -> dict[int, int]:
    """Each case's setup in one table, whose own number stands for its measures and timing."""
    return {case: _LEAST + (number + table_number) % _COUNT for case, number in numbers.items()}
