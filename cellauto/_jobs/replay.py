"""Making an output again from the recipe inside it. A recipe may come from anyone."""

from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

from cellauto._analysis.classify.settings import Settings
from cellauto._core.pattern import Pattern
from cellauto._core.rule import without_grid
from cellauto._engines.resources import Resources
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import write_output
from cellauto._outputs.options import (
    FILM_EXTENSIONS,
    PICTURE_OPTIONS,
    STILL_EXTENSIONS,
    BoxField,
    Output,
    output_at,
)
from cellauto._outputs.recipes import DAMAGE_FIX, extract
from cellauto._patterns.packing import report_corruption, unpack_pattern, unpack_rule
from cellauto._rules.parsing import parse_rule
from cellauto._simulation.simulation import Simulation, grid_for, simulate
from cellauto._simulation.sources import Simulations, still
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, errors_at
from cellauto._support.fields import Count, Fields, Positive, ReadBy, errors_with_keys, one_of
from cellauto._support.files import user_path
from cellauto._support.progress import Progress


class StoredClassification(Fields):
    rule: Annotated[Any, ReadBy(unpack_rule)]
    name: str
    settings: dict[str, Any]


class _Recipe(Fields):
    format: Count
    cellauto: str
    extension: str
    kind: Annotated[str, one_of("run", "picture", "comparison", "sweep", "search", "chart")]
    title: str = ""
    generations: Count = 0
    random_seeds: list[Count] = []
    lengths: list[Count] = []
    columns: Positive | None = None
    chart: Any = None
    output: dict[str, Any] = {}
    seeds: list[Annotated[Any, ReadBy(unpack_pattern)]] = []
    captions: list[str] = []
    labels: list[str] = []
    probes: dict[str, BoxField] = {}
    trials: list[StoredClassification] = []
    sweep: Any = None
    search: Any = None
    many: bool = False


def replay(file: Path, target: Path, memory: str, progress: Progress) -> None:
    with errors_at(str(file)):
        with report_corruption("recipe", DAMAGE_FIX):
            stored = extract(user_path(file))
            with errors_at("its recipe"):
                recipe = _Recipe.from_arguments(stored)
        _require_sound(recipe)
        output = output_at(target, _options_for(target, recipe))
    if recipe.kind == "run":
        source = Simulations(
            [
                _as_it_ran(seed, memory, random_seed)
                for seed, random_seed in zip(recipe.seeds, recipe.random_seeds or repeat(0))
            ],
            recipe.lengths,
            columns=recipe.columns,
            generations=recipe.generations,
            captions=recipe.captions,
            labels=recipe.labels[: len(recipe.seeds)],
            title=recipe.title,
            probes=recipe.probes,
        )
        write_output(source, output, progress)
    elif recipe.kind == "picture":
        write_output(still(recipe.seeds[0]), output)
    elif recipe.kind == "chart":
        _chart(recipe, file, output)
    elif recipe.kind == "comparison":
        _compare(recipe, output, progress)
    elif recipe.kind == "search":
        from cellauto._jobs.search.job import run_search

        settings = {"title": recipe.title, "search": recipe.search, "outputs": [output]}
        document = replace(Document.of(settings), name=str(file))
        run_search(document, Path(), progress=progress, many=recipe.many)
    else:
        from cellauto._jobs.sweep.job import run_sweep

        settings = {"title": recipe.title, "sweep": recipe.sweep, "outputs": [output]}
        run_sweep(replace(Document.of(settings), name=str(file)), Path(), progress=progress)


def _as_it_ran(seed: Pattern, memory: str, random_seed: int) -> Simulation:
    """A recipe's world. It runs even under settings that a new run would be refused."""
    rule = seed._rule or parse_rule()
    seed = replace(seed, grid=grid_for(rule, None, seed.grid))
    return simulate(seed, without_grid(rule), Resources(memory=memory), random_seed)


def _require_sound(recipe: _Recipe) -> None:
    """Each world has a caption, a random seed and a length, unless none has."""
    count = len(recipe.seeds)
    lists = (
        recipe.captions or [""],
        recipe.random_seeds or recipe.seeds,
        recipe.lengths or recipe.seeds,
    )
    sound = set(map(len, lists)) == {count} and (recipe.columns or 1) <= count
    if recipe.kind in ("run", "picture") and not sound:
        raise CellautoError(f"the recipe is damaged: it does not say what to run. {DAMAGE_FIX}")


def _options_for(target: Path, recipe: _Recipe) -> dict[str, Any]:
    """All of the old output's options, or those that carry over to another kind of file."""
    new, options = target.suffix.lower(), recipe.output
    extensions, films, stills = {new, recipe.extension}, {*FILM_EXTENSIONS}, {*STILL_EXTENSIONS}
    if len(extensions) > 1:
        alike = extensions <= films or extensions <= stills
        kept = options if alike else PICTURE_OPTIONS if extensions <= films | stills else ()
        options = {name: options[name] for name in options if name in kept and name != "max_bytes"}
    of_cells = recipe.kind in ("run", "picture") and new in stills and "plot" not in options
    report = recipe.kind == "comparison" and new == ".html"
    return (
        {"lattice": "square", **options}
        if recipe.format < 3 and (new in films or of_cells or report)
        else options
    )


def _chart(recipe: _Recipe, file: Path, output: Output) -> None:
    from cellauto._outputs.render.charts import Chart, write_chart

    if output.extension not in STILL_EXTENSIONS:
        raise CellautoError(f"{file} is a plot. Make it again as {', '.join(STILL_EXTENSIONS)}.")
    with errors_at(f"{file}: its recipe is damaged"), errors_with_keys():
        chart = Chart.checked(recipe.chart)
    with Drafts() as drafts:
        write_chart(chart, output, drafts)


def _compare(recipe: _Recipe, output: Output, progress: Progress) -> None:
    from cellauto._analysis.classify.compare import Comparison, compare_under
    from cellauto._reports.comparison import check_comparison_output, write_comparison

    check_comparison_output(output)
    comparison = Comparison()
    for trial in recipe.trials:
        with report_corruption("recipe", DAMAGE_FIX):
            settings = Settings(**trial.settings)
        (result,) = compare_under([trial.rule], settings, Resources())
        comparison.append(replace(result, name=trial.name))
    with Drafts() as drafts:
        write_comparison(comparison, [output], drafts, recipe.title, recipe.generations, progress)
