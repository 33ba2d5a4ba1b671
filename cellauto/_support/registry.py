"""One lazy registry type for every pluggable part. Built-ins and plugins enter by the same door."""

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
    """Parts by name. Each is a "module:attribute" reference, imported on first use."""

    def __init__(
        self,
        noun: str,
        group: str,
        needs: tuple[str, ...],
        built_in: dict[str, str],
        replaceable: bool = False,
    ) -> None:
        """If the built-in parts are `replaceable`, a plugin of the same name takes one's place."""
        self._replaceable = replaceable
        self._noun = noun
        self._group = group
        self._needs = needs
        self._built_in = {name: f"cellauto.{place}" for name, place in built_in.items()}
        self._folded = {folded_name(name): place for name, place in self._built_in.items()}

    @cached_property
    def _plugins(self) -> dict[str, Any]:
        taken = set() if self._replaceable else set(self._folded)
        plugins = {}
        for entry in _entry_points().select(group=self._group):
            try:
                if folded_name(entry.name) in taken:
                    raise ValueError("that name is taken")
                plugins[entry.name] = self._vetted(entry.load())
                taken.add(folded_name(entry.name))
            except (Exception, SystemExit) as error:  # a broken plugin must spare the rest
                self.report_broken(f"{entry.name} ({entry.value})", error)
        return plugins

    def _vetted(self, part: Any) -> Any:
        if (wanted := getattr(part, "api_version", API_VERSION)) > API_VERSION:
            raise ValueError(f"it needs plugin API {wanted}, and this is {API_VERSION}")
        if missing := [name for name in self._needs if not hasattr(part, name)]:
            raise ValueError(f"it lacks {', '.join(missing)}")
        return part

    def report_broken(self, name: str, error: BaseException) -> None:
        warn(f"Skipped the broken {self._noun} plugin {name}: {type(error).__name__}: {error}")

    def is_plugin(self, name: str) -> bool:
        return name not in self._built_in or (self._replaceable and name in self._plugins)

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._built_in, *self._plugins]))

    def name_of(self, given: str) -> str | None:
        """As it is listed."""
        names = self._built_in if folded_name(given) in self._folded else self._plugins
        return next((name for name in names if folded_name(name) == folded_name(given)), None)

    def find(self, name: str) -> Any | None:
        place = self._folded.get(wanted := folded_name(name))
        if place is None or self._replaceable:
            for known, part in self._plugins.items():
                if folded_name(known) == wanted:
                    return part
        return resolve_name(place) if place else None

    def get(self, name: str) -> Any:
        if (part := self.find(str(name))) is None:
            hint = suggestion(str(name), self.names())
            raise CellautoError(f"unknown {self._noun} {short_repr(name)}. {hint}")
        return part

    def items(self) -> Iterator[tuple[str, Any]]:
        return ((name, self.get(name)) for name in self.names())


FAMILIES = Registry(
    "rule family",
    "cellauto.families",
    ("parse",),
    {
        # These come first so that their errors, which are the more particular, are reported.
        "alternating": "_rules.families.alternating",
        "super-investigator": "_rules.families.marked",
        "triangular": "_rules.families.triangular",
        "margolus": "_rules.families.margolus",
        "griffeath": "_rules.families.cyclic",
        "wolfram-codes": "_rules.families.rows",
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
            *("moore", "von-neumann", "hexagonal", "circular", "euclidean", "checkerboard"),
            *("aligned-checkerboard", "cross", "saltire", "star", "hash", "asterisk"),
            *("tripod", "gaussian"),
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
            *("rle", "plaintext", "life", "dblife", "macrocell", "mcell"),
            *("apgcode", "npy", "png"),
        )
    },
)
EXPORTERS = Registry(
    "exporter",
    "cellauto.exporters",
    ("__call__",),
    {
        "gif": "_outputs.render.gif:GifSink",
        "mp4": "_outputs.render.mp4:Mp4Sink",
        "png": "_outputs.render.png:open_png",
        "csv": "_outputs.series:CsvSink",
        "webp": "_outputs.render.webp:WebpSink",
        "svg": "_outputs.render.vector:VectorSink",
        "pdf": "_outputs.render.vector:VectorSink",
    },
    replaceable=True,
)
MEASURES = Registry(
    "measure",
    "cellauto.measures",
    ("__call__",),
    {
        name: f"{module}:{name}"
        for module, names in {
            "_measures.basic": ("population", "density", "births", "deaths", "changed", "entropy"),
            "_measures.clusters": ("clusters", "largest_cluster"),
            "_measures.columns": ("states", "probes", "box", "difference"),
            "_measures.settle_time": ("settle_time",),
        }.items()
        for name in names
    },
)
