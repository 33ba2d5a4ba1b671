"""Making an output again from the recipe inside it.

A recipe's `kind` says what made the file, and so how to make it again. A run is started from its
stored seeds, a picture or a chart is drawn from its stored data, and a comparison, a sweep or a
search is done again with its stored settings. The file may come from anyone, so its recipe is
checked as strictly as an experiment file is, and never runs code.
"""

import os
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

from cellauto._analysis.classify.settings import Settings
from cellauto._core.pattern import Pattern
from cellauto._core.rule import without_grid
from cellauto._engines.resources import Resources
from cellauto._outputs.animation import Animation
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.kinds import extensions_of, find_kind
from cellauto._outputs.loop import write_output
from cellauto._outputs.options import PICTURE_OPTIONS, BoxField, Output, output_at
from cellauto._outputs.recipes import DAMAGE_FIX, extract
from cellauto._patterns.packing import report_corruption, unpack_pattern, unpack_rule
from cellauto._rules.parsing import parse_rule
from cellauto._simulation.simulation import Simulation, choose_grid, new_simulation
from cellauto._simulation.sources import Simulations, still_source
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.fields import Count, Fields, Positive, ReadBy, errors_with_keys, one_of
from cellauto._support.files import PathLike, user_path
from cellauto._support.limits import DEFAULT_MEMORY
from cellauto._support.progress import Progress, silent


class StoredClassification(Fields):
    """One rule of a comparison's recipe, with the settings under which it was classified."""

    rule: Annotated[Any, ReadBy(unpack_rule)]
    name: str
    settings: dict[str, Any]


class _Recipe(Fields):
    """The keys of a recipe, after its upgrades. Each kind uses only some of them."""

    format: Count
    cellauto: str  # the version that wrote it
    extension: str  # of the file that it is in
    kind: Annotated[str, one_of("run", "picture", "comparison", "sweep", "search", "chart")]
    title: str = ""
    generations: Count = 0
    output: dict[str, Any] = {}  # that file's options
    default_lattice: str | None = None  # in place of the rule's own
    # For a run or a picture. Each list has an item for each world.
    seeds: list[Annotated[Any, ReadBy(unpack_pattern)]] = []
    random_seeds: list[Count] = []
    lengths: list[Count] = []  # in generations, if some worlds stop sooner than others
    captions: list[str] = []
    labels: list[str] = []  # the user's names for the worlds
    columns: Positive | None = None  # of panels
    probes: dict[str, BoxField] = {}  # named boxes in which cells are counted
    # For the other kinds.
    chart: Any = None
    trials: list[StoredClassification] = []  # the rules of a comparison
    sweep: Any = None
    search: Any = None
    many: bool = False  # whether the search was of many rules


def replay(path: PathLike, output: PathLike, *, memory: int | str = DEFAULT_MEMORY) -> Animation:
    """Make a picture, film or report again from the recipe inside it, as `cellauto replay` does.

    `path` is a file that cellauto wrote, and `output` is the file to write. That may be of another
    kind, such as an .mp4 from a .gif, and keeps those of the old options that suit it.
    A run that needed more than the default `memory` needs it again.
    """
    for given in (path, output):
        if not isinstance(given, str | os.PathLike):
            raise CellautoError(f"replay takes the paths of two files, not {short_repr(given)}.")
    return Animation(replay_file(Path(path), Path(output), memory, silent))


def replay_file(file: Path, target: Path, memory: int | str, progress: Progress) -> Path:
    """Do what `replay` does, reporting progress. Return the file written, or the last of them."""
    with errors_at(str(file)):
        recipe = _read_recipe(file)
        output = output_at(target, _options_for(target.suffix.lower(), recipe))
    match recipe.kind:
        case "run":
            return write_output(_source_of(recipe, memory), output, progress)
        case "picture":
            return write_output(still_source(recipe.seeds[0]), output)
        case "chart":
            _replay_chart(recipe, file, output)
        case "comparison":
            _replay_comparison(recipe, output, progress)
        case "search":
            from cellauto._jobs.search.job import run_search

            document = _job_document(recipe, file, output)
            run_search(document, Path(), progress=progress, many=recipe.many)
        case "sweep":
            from cellauto._jobs.sweep.job import run_sweep

            run_sweep(_job_document(recipe, file, output), Path(), progress=progress)
    return user_path(target)


def _read_recipe(file: Path) -> _Recipe:
    with report_corruption("recipe", DAMAGE_FIX):
        stored = extract(user_path(file))
        with errors_at("its recipe"):
            recipe = _Recipe.from_arguments(stored)
    if recipe.kind in ("run", "picture") and not _describes_every_world(recipe):
        raise CellautoError(f"the recipe is damaged: it does not say what to run. {DAMAGE_FIX}")
    return recipe


def _describes_every_world(recipe: _Recipe) -> bool:
    """Whether the lists that describe a recipe's worlds each have an item for every world.

    Random seeds and lengths may be left out, and so may the caption of a lone world.
    """
    worlds = len(recipe.seeds)
    captions_match = (len(recipe.captions) or 1) == worlds
    random_seeds_match = len(recipe.random_seeds) in (0, worlds)
    lengths_match = len(recipe.lengths) in (0, worlds)
    columns_are_filled = (recipe.columns or 1) <= worlds
    return captions_match and random_seeds_match and lengths_match and columns_are_filled


def _options_for(extension: str, recipe: _Recipe) -> dict[str, Any]:
    """The options for the new file: all of the old file's, or those that suit another format.

    From one film to another, or one still to another, only the limit on file size is dropped.
    Between a film and a still, only the picture options stay. Any other change keeps none.
    """
    options = recipe.output
    if extension != recipe.extension:
        roles = {_role_of(extension), _role_of(recipe.extension)}
        kept: set[str] = set()
        if roles in ({"film"}, {"still"}):
            kept = set(options) - {"max_bytes"}
        elif roles == {"film", "still"}:
            kept = set(PICTURE_OPTIONS)
        options = {name: value for name, value in options.items() if name in kept}
    if recipe.default_lattice and _draws_cells(extension, recipe.kind, options):
        return {"lattice": recipe.default_lattice, **options}
    return options


def _role_of(extension: str) -> str | None:
    """What a run writes to a file with this extension, such as "film", "still" or "table"."""
    kind = find_kind("run", extension)
    return kind.role if kind else None


def _draws_cells(extension: str, recipe_kind: str, options: dict[str, Any]) -> bool:
    """Whether the new file is a picture of cells, and so takes a lattice."""
    if _role_of(extension) == "film":
        return True
    if _role_of(extension) == "still":
        return recipe_kind in ("run", "picture") and "plot" not in options
    return recipe_kind == "comparison" and extension in extensions_of("comparison", "page")


def _source_of(recipe: _Recipe, memory: int | str) -> Simulations:
    """The worlds of a run's recipe, at their start."""
    simulations = [
        _start_world(seed, memory, random_seed)
        for seed, random_seed in zip(recipe.seeds, recipe.random_seeds or repeat(0))
    ]
    return Simulations(
        simulations,
        recipe.lengths,
        columns=recipe.columns,
        generations=recipe.generations,
        captions=recipe.captions,
        labels=recipe.labels[: len(recipe.seeds)],
        title=recipe.title,
        probes=recipe.probes,
    )


def _start_world(seed: Pattern, memory: int | str, random_seed: int) -> Simulation:
    """Start one world as it first ran, even if `Simulation` would refuse its rule's parameters."""
    rule = seed._rule or parse_rule()
    seed = replace(seed, grid=choose_grid(rule, None, seed.grid))
    return new_simulation(seed, without_grid(rule), Resources(memory=memory), random_seed)


def _job_document(recipe: _Recipe, file: Path, output: Output) -> Document:
    """The job file for a sweep's or a search's recipe. Its errors name the replayed file."""
    section = getattr(recipe, recipe.kind)
    data = {"title": recipe.title, recipe.kind: section, "outputs": [output]}
    return replace(Document.of(data), name=str(file))


def _replay_chart(recipe: _Recipe, file: Path, output: Output) -> None:
    from cellauto._outputs.render.charts import Chart, write_chart

    extensions = extensions_of("study", "plot")
    if output.extension not in extensions:
        raise CellautoError(f"{file} is a plot. Make it again as {', '.join(extensions)}.")
    with errors_at(f"{file}: its recipe is damaged"), errors_with_keys():
        chart = Chart.checked(recipe.chart)
    with Drafts() as drafts:
        write_chart(chart, output, drafts)


def _replay_comparison(recipe: _Recipe, output: Output, progress: Progress) -> None:
    from cellauto._analysis.classify.compare import Comparison, compare_rules
    from cellauto._reports.comparison import check_comparison_output, write_comparison

    check_comparison_output(output)
    comparison = Comparison()
    for stored in recipe.trials:
        with report_corruption("recipe", DAMAGE_FIX):
            settings = Settings(**stored.settings)
        (result,) = compare_rules([stored.rule], settings, Resources())
        comparison.append(replace(result, name=stored.name))
    with Drafts() as drafts:
        write_comparison(comparison, [output], drafts, recipe.title, recipe.generations, progress)
