"""The registries of pluggable parts: rule families, engines, file formats, measures and so on.

A registry finds a part by name, whether it is built in or comes from a plugin's entry point. A
built-in part is imported on first use, and plugins are loaded only when a name is not built in or
all the names are wanted.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any

from cellauto._support.errors import CellautoError, short_repr, suggestion, warn

API_VERSION = 1


def folded_name(name: str) -> str:
    """A name with case, spacing and punctuation removed, so that users can type it their way.

    Signs at its end stay: Conway-- is not Conway.
    """
    text = name.casefold().replace("&", "and").strip()
    stem = text.rstrip("+- ")
    signs = text[len(stem) :].replace(" ", "")
    return "".join(c for c in stem if c.isalnum() or c in "/+") + signs


@cache
def _entry_points() -> Any:
    from importlib.metadata import entry_points  # slow, and most look-ups never get here

    return entry_points()


class Registry:
    """The parts of one sort, by name. A plugin cannot take the name of another part."""

    def __init__(
        self, noun: str, group: str, needs: tuple[str, ...], built_in: dict[str, str]
    ) -> None:
        """`noun` is what messages call a part, and `group` is its group of entry points.

        A plugin's part must have the attributes in `needs`. `built_in` gives each of our own as
        "module" or "module:attribute", under `cellauto`.
        """
        self._noun = noun
        self._group = group
        self._needs = needs
        self._built_in = {name: f"cellauto.{place}" for name, place in built_in.items()}
        self._by_folded_name = {folded_name(name): place for name, place in self._built_in.items()}

    @cached_property
    def _plugins(self) -> dict[str, Any]:
        """The plugins' parts, by name. A broken one is skipped with a warning."""
        taken = set(self._by_folded_name)
        plugins = {}
        for entry in _entry_points().select(group=self._group):
            try:
                if folded_name(entry.name) in taken:
                    raise ValueError("that name is taken")
                part = entry.load()
                self._check_part(part)
            except (Exception, SystemExit) as error:  # a broken plugin must spare the rest
                self.report_broken(f"{entry.name} ({entry.value})", error)
            else:
                plugins[entry.name] = part
                taken.add(folded_name(entry.name))
        return plugins

    def _check_part(self, part: Any) -> None:
        version = getattr(part, "api_version", API_VERSION)
        if version > API_VERSION:
            raise ValueError(f"it needs plugin API {version}, and this is {API_VERSION}")
        if missing := [name for name in self._needs if not hasattr(part, name)]:
            raise ValueError(f"it lacks {', '.join(missing)}")

    def report_broken(self, name: str, error: BaseException) -> None:
        """Warn that a plugin's part has failed and is being skipped."""
        warn(f"Skipped the broken {self._noun} plugin {name}: {type(error).__name__}: {error}")

    def is_plugin(self, name: str) -> bool:
        """Whether one of `names` comes from a plugin."""
        return name not in self._built_in

    def names(self) -> list[str]:
        """The name of every part, with the built-in ones first."""
        return list(dict.fromkeys([*self._built_in, *self._plugins]))

    def name_of(self, given: str) -> str | None:
        """The listed spelling of a name that a user typed, or None if it is unknown."""
        folded = folded_name(given)
        names = self._built_in if folded in self._by_folded_name else self._plugins
        return next((name for name in names if folded_name(name) == folded), None)

    def find(self, name: str) -> Any | None:
        """The part with this name in any spelling, or None."""
        folded = folded_name(name)
        if place := self._by_folded_name.get(folded):
            return resolve_name(place)
        for known, part in self._plugins.items():
            if folded_name(known) == folded:
                return part
        return None

    def get(self, name: str) -> Any:
        """The part with this name in any spelling. An unknown name is an error, with a hint."""
        part = self.find(str(name))
        if part is None:
            hint = suggestion(str(name), self.names())
            raise CellautoError(f"unknown {self._noun} {short_repr(name)}. {hint}")
        return part

    def items(self) -> Iterator[tuple[str, Any]]:
        """Each name and its part, which is imported when it is reached."""
        return ((name, self.get(name)) for name in self.names())


# Each registry is given: its noun for messages, its group of entry points, the attributes that a
# plugin's part must have, and where each built-in part is.
FAMILIES = Registry(
    "rule family",
    "cellauto.families",
    ("parse",),
    {
        # Families are tried in this order. The narrow notations come first, so that their errors,
        # which are more specific, are the ones reported.
        "alternating": "_rules.families.alternating",
        "super-investigator": "_rules.families.marked",
        "triangular": "_rules.families.triangular",
        "margolus": "_rules.families.margolus",
        "griffeath": "_rules.families.cyclic",
        "wolfram-codes": "_rules.families.wolfram_1d",
        "wolfram-2d-codes": "_rules.families.wolfram_2d",
        "mcell-games": "_rules.families.mcell_games",
        "birth-survival": "_rules.families.birth_survival",
        "map": "_rules.families.map_strings",
        "larger-than-life": "_rules.families.larger_than_life",
        "elementary": "_rules.families.elementary",
        "history": "_rules.families.history",
        "classics": "_rules.families.classics",
    },
)
NEIGHBOURHOODS = Registry(
    "neighbourhood",
    "cellauto.neighbourhoods",
    ("__call__",),
    {
        name: f"_core.shapes:{name.replace('-', '_')}"
        for name in (
            "moore",
            "von-neumann",
            "hexagonal",
            "circular",
            "euclidean",
            "checkerboard",
            "aligned-checkerboard",
            "cross",
            "saltire",
            "star",
            "hash",
            "asterisk",
            "tripod",
            "gaussian",
        )
    },
)
ENGINES = Registry(
    "engine",
    "cellauto.engines",
    ("objection", "start"),
    {
        "auto": "_engines.auto",
        "convolution": "_engines.convolution",
        "simd": "_engines.simd.engine",
        "hashlife": "_engines.hashlife.engine",
    },
)
FORMATS = Registry(
    "file format",
    "cellauto.formats",
    ("extensions", "recognises", "read"),
    {
        name: f"_patterns.formats.{name}"
        for name in (
            "rle",
            "plaintext",
            "life",
            "dblife",
            "macrocell",
            "mcell",
            "apgcode",
            "npy",
            "png",
        )
    },
)
# An exporter writes an output with some file extension. Only plugins are listed here. The built-in
# writers are in `_outputs.kinds`, and a plugin replaces the one for its extension.
EXPORTERS = Registry("exporter", "cellauto.exporters", ("__call__",), {})
MEASURES = Registry(
    "measure",
    "cellauto.measures",
    ("__call__",),
    {
        name: f"{module}:{name}"
        for module, names in {
            "_measures.basic": ("population", "density", "births", "deaths", "changed", "entropy"),
            "_measures.clusters": ("clusters", "largest_cluster"),
            "_measures.prepared": ("states", "probes", "box", "difference"),
            "_measures.settle_time": ("settle_time",),
        }.items()
        for name in names
    },
)
