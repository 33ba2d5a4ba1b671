"""The versions of a stored format, and how data in an old one is brought up to date."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from cellauto._support.errors import CellautoError

Data = TypeVar("Data")
Context = ParamSpec("Context")


class StoredFormat(Generic[Data, Context]):
    """One kind of stored data, such as a recipe or a row of a sweep.

    The first upgrade takes data from version 1 to version 2, the second from 2 to 3, and so on.
    So to make a new version, add a function to the end of the list. Each is given the data, and
    then whatever else the reader knows, such as the job that is being resumed.
    """

    def __init__(self, what: str, *upgrades: Callable[Concatenate[Data, Context], Data]) -> None:
        self.what = what  # names the data in errors, as in "this checkpoint"
        self.version = len(upgrades) + 1  # the one that is written
        self._upgrades = upgrades

    def check(self, version: int, newest: int | None = None) -> None:
        """Refuse a version that this release cannot read.

        Some formats write each item in the oldest version that can hold it. For those, `newest` is
        the version in which this release would write the item, and any later one is refused.
        """
        if version < 1:
            raise CellautoError(f"{self.what} is damaged: there is no format {version}.")
        if version > (newest or self.version):
            raise CellautoError(
                f"{self.what} is in format {version}, from a later cellauto. Upgrade to read it."
            )

    def upgraded(
        self, data: Data, version: int, /, *args: Context.args, **kwargs: Context.kwargs
    ) -> Data:
        """Data that was stored in some version, as the newest version has it."""
        self.check(version)
        for upgrade in self._upgrades[version - 1 :]:
            data = upgrade(data, *args, **kwargs)
        return data
