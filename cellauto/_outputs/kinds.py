"""The table of output kinds: what each kind of job can write, and with which options.

`KINDS` has a row for each kind of file that a job can write. The functions below it find the row
for an output's extension. Two sorts of extension are not listed here: those of pattern files, which
`_patterns.saving` knows, and those of plugins' exporters, which the registry knows.

To add a kind, write its `Sink` in a new file and add a row to `_RUN`. Studies, comparisons and
sweeps write their films and stills through a run's sinks, so they gain it too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from cellauto._outputs.options import FILM_OPTIONS, PICTURE_OPTIONS, TIMING_OPTIONS, Output
from cellauto._outputs.sink import Sink, Take
from cellauto._support.errors import CellautoError, suggestion
from cellauto._support.limits import FRAMES, ROWS, Limit
from cellauto._support.registry import EXPORTERS, FORMATS

JobName = Literal["run", "study", "comparison", "sweep", "search"]
# What a file holds. A "still" is one picture of cells, a "summary" is a study's table of means, a
# "page" is an HTML report, and a "plugin" is whatever a plugin's exporter writes.
Role = Literal["film", "still", "plot", "table", "summary", "page", "pattern", "plugin"]


@dataclass(frozen=True, slots=True)
class OutputKind:
    """One row of the table."""

    role: Role
    extensions: str  # with spaces between them
    options: frozenset[str] | None = frozenset()  # the names of its options; None allows them all
    # The class of its sink: "module:class" under `_outputs`, or a plugin's class itself. None means
    # that the job's own code writes the file.
    sink: str | Callable[[Take], Sink] | None = None
    media_type: str | None = None  # the MIME type, given only if a notebook can show the file
    recipe: bool = True  # whether a recipe for `replay` is written into the file
    limit: Limit | None = None  # the most frames or rows that the file may have

    def takes_all(self, output: Output) -> bool:
        """Whether every option that an output gives is one of this kind's."""
        return self.options is None or self.options.issuperset(output.settings())

    def check_options(self, output: Output, also: frozenset[str] = frozenset()) -> None:
        """Refuse an option that is neither one of this kind's nor in `also`."""
        if self.options is not None:
            output.require_only(self.options | also)

    def open_sink(self, take: Take) -> Sink:
        """Make the sink, importing its module on first use."""
        assert self.sink is not None
        if not isinstance(self.sink, str):
            return self.sink(take)
        sink: Sink = resolve_name(f"cellauto._outputs.{self.sink}")(take)
        return sink


def _extensions(kinds: Iterable[OutputKind], *roles: Role) -> list[str]:
    """The extensions of the kinds with one of these roles, or of all if no role is given."""
    chosen = (kind for kind in kinds if not roles or kind.role in roles)
    extensions = (extension for kind in chosen for extension in kind.extensions.split())
    return list(dict.fromkeys(extensions))


# The names of the options that each sort of file takes.
_FILM = PICTURE_OPTIONS | TIMING_OPTIONS | FILM_OPTIONS
_STILL = PICTURE_OPTIONS | {"every", "sheet"}  # `every` skips rows of a space-time diagram
_PLOT = TIMING_OPTIONS | {"plot", "caption", "size"}
_COMPARISON_FILM = PICTURE_OPTIONS | TIMING_OPTIONS | {"fps", "view", "max_bytes", "inset"}

# This row lists no extensions, since `is_pattern_file` recognises those of pattern files.
_PATTERN_FILE = OutputKind("pattern", "", sink="pattern_file:PatternSink", recipe=False)
# The positional columns are role, extensions, options, sink and media type.
_RUN = (
    OutputKind("film", ".gif", _FILM, "render.gif:GifSink", "image/gif", limit=FRAMES),
    OutputKind("film", ".mp4", _FILM, "render.mp4:Mp4Sink", "video/mp4", limit=FRAMES),
    OutputKind("film", ".webp", _FILM, "render.webp:WebpSink", "image/webp", limit=FRAMES),
    OutputKind("still", ".png", _STILL | {"max_bytes"}, "render.png:PngSink", "image/png"),
    OutputKind("still", ".svg", _STILL, "render.vector:SvgSink", "image/svg+xml"),
    OutputKind("still", ".pdf", _STILL, "render.vector:PdfSink"),
    OutputKind("table", ".csv", TIMING_OPTIONS, "series:CsvSink", recipe=False, limit=ROWS),
    OutputKind("plot", ".png .svg .pdf", _PLOT, "render.plots:PlotSink"),
    _PATTERN_FILE,
)
KINDS: dict[JobName, tuple[OutputKind, ...]] = {
    "run": _RUN,
    "study": (
        OutputKind("table", ".csv", TIMING_OPTIONS, recipe=False),
        OutputKind("summary", ".csv", TIMING_OPTIONS | {"view"}, recipe=False),
        OutputKind("plot", ".png .svg .pdf", _PLOT | {"against"}),
    ),
    "comparison": (
        OutputKind("film", " ".join(_extensions(_RUN, "film")), _COMPARISON_FILM),
        OutputKind("plot", ".png", frozenset({"plot", "caption"})),
        OutputKind("table", ".csv", frozenset({"view"}), recipe=False),
        OutputKind("page", ".html", frozenset({"palette", "lattice", "caption"})),
    ),
    "sweep": (
        OutputKind("table", ".csv", recipe=False),
        OutputKind("page", ".html"),
        OutputKind("plot", ".png"),
    ),
    "search": (
        OutputKind("table", ".csv", recipe=False),
        OutputKind("page", ".html"),
    ),
}


def extensions_of(job: JobName, *roles: Role) -> list[str]:
    """The extensions of a job's kinds that have one of these roles, or of all its kinds."""
    return _extensions(KINDS[job], *roles)


def find_kind(job: JobName, extension: str, role: Role | None = None) -> OutputKind | None:
    """A job's first kind with this extension, and with this role if one is given."""
    for kind in KINDS[job]:
        if extension in kind.extensions.split() and role in (None, kind.role):
            return kind
    return None


def find_exporter(extension: str) -> OutputKind | None:
    """The kind that writes a run to a file of this extension: a plugin's, or else ours.

    A plugin's output takes any option, and gets no recipe, since we do not know its format.
    """
    plugin = EXPORTERS.find(extension)
    if plugin is None:
        return find_kind("run", extension)
    return OutputKind("plugin", extension, options=None, sink=plugin, recipe=False)


def exporter_extensions() -> list[str]:
    """Every extension that `find_exporter` knows."""
    from_plugins = [f".{name}" for name in EXPORTERS.names()]
    return list(dict.fromkeys([*extensions_of("run"), *from_plugins]))


def _is_pattern_file(output: Output) -> bool:
    # None of our own formats writes an extension that is in the table, so they need no importing.
    has_plugin_formats = any(map(FORMATS.is_plugin, FORMATS.names()))
    if output.extension in extensions_of("run") and not has_plugin_formats:
        return False
    from cellauto._patterns.saving import is_pattern_file

    return is_pattern_file(output.path)


def run_kind_of(output: Output) -> OutputKind:
    """The kind of one of a run's outputs. Plots are always ours, whatever plugins exist."""
    if _is_pattern_file(output):
        return _PATTERN_FILE
    plot = find_kind("run", output.extension, "plot") if output.plot else None
    kind = plot or find_exporter(output.extension)
    if kind is None:
        from cellauto._patterns.saving import writable_formats

        known_extensions = [*exporter_extensions(), *writable_formats()]
        raise CellautoError(
            f"cannot tell what to write from the extension {output.extension!r}. "
            + suggestion(output.extension, known_extensions)
        )
    return kind


def check_length(output: Output, generations: int) -> None:
    """Refuse an unknown extension, or too many frames or rows, before any work is done."""
    if limit := run_kind_of(output).limit:
        output.checked_count(generations, limit)


def carries_recipe(extension: str) -> bool:
    """Whether our own files with this extension have a recipe in them."""
    kinds = (find_kind(job, extension) for job in KINDS)
    return any(kind and kind.recipe for kind in kinds)
