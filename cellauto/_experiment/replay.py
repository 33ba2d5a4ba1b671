"""Making an output again from the recipe inside it. A recipe may come from anyone."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from cellauto._catalogue.packing import distrusting, unpack_pattern, unpack_rule
from cellauto._errors import CellautoError, located
from cellauto._experiment.document import Document
from cellauto._fields import Count, Fields
from cellauto._files import user_path
from cellauto._progress import Progress
from cellauto._render.calls import save_picture
from cellauto._render.options import PICTURE_OPTIONS, BoxField, Output
from cellauto._render.recipes import DAMAGE_FIX, extract
from cellauto._render.recording import Recording
from cellauto._simulation import Simulation

_FILMS = {".gif", ".mp4"}


class _Trial(Fields):
    rule: Annotated[Any, BeforeValidator(unpack_rule)]
    name: str
    settings: dict[str, Any]


class _Recipe(Fields):
    format: Count
    cellauto: str
    extension: str
    kind: Literal["run", "picture", "comparison", "sweep"]
    title: str = ""
    generations: Count = 0
    output: dict[str, Any] = Field(default_factory=dict)
    seeds: list[Annotated[Any, BeforeValidator(unpack_pattern)]] = Field(default_factory=list)
    captions: list[str] = Field(default_factory=list)
    probes: dict[str, BoxField] = Field(default_factory=dict)
    trials: list[_Trial] = Field(default_factory=list)
    sweep: Any = None


def replay(file: Path, target: Path, memory: str, progress: Progress) -> None:
    with located(str(file)):
        with distrusting("recipe", DAMAGE_FIX):
            stored = extract(user_path(file))
            with located("its recipe"):
                recipe = _Recipe.from_arguments(stored)
        _require_sound(recipe)
        output = Output.from_arguments({**_options_for(target, recipe), "path": str(target)})
    if recipe.kind == "run":
        worlds = [Simulation(seed, memory=memory) for seed in recipe.seeds]
        Recording(
            worlds, recipe.generations, recipe.captions, recipe.title, progress, recipe.probes
        ).write([output])
    elif recipe.kind == "picture":
        save_picture(recipe.seeds[0], target, output.settings())
    elif recipe.kind == "comparison":
        _compare(recipe, output, progress)
    else:
        _sweep(recipe, file, target, progress)


def _require_sound(recipe: _Recipe) -> None:
    """Worlds side by side start alike, and each has a caption."""
    seeds = recipe.seeds
    starts = {(seed.grid, seed.generation) for seed in seeds}
    captioned = len(recipe.captions) == len(seeds) or (len(seeds) == 1 and not recipe.captions)
    if recipe.kind in ("run", "picture") and not (len(starts) == 1 and captioned):
        raise CellautoError(f"the recipe is damaged: it does not say what to run. {DAMAGE_FIX}")


def _options_for(target: Path, recipe: _Recipe) -> dict[str, Any]:
    """All of the old output's options, or those that carry over to another kind of file."""
    extensions = {target.suffix.lower(), recipe.extension}
    if len(extensions) == 1 or extensions == _FILMS:
        return recipe.output
    kept = PICTURE_OPTIONS if extensions <= {*_FILMS, ".png"} else ()
    return {name: value for name, value in recipe.output.items() if name in kept}


def _compare(recipe: _Recipe, output: Output, progress: Progress) -> None:
    from cellauto._analysis.classify import Comparison, compare_under
    from cellauto._analysis.trial import Settings
    from cellauto._reports.comparison import check_comparison_output, write_comparison

    check_comparison_output(output)
    comparison = Comparison()
    for trial in recipe.trials:
        with distrusting("recipe", DAMAGE_FIX):
            settings = Settings(**trial.settings)
        comparison.append(replace(compare_under([trial.rule], settings)[0], name=trial.name))
    write_comparison(comparison, [output], recipe.title, recipe.generations, progress)


def _sweep(recipe: _Recipe, file: Path, target: Path, progress: Progress) -> None:
    from cellauto._experiment.sweeps import run_sweep

    document = Document({"title": recipe.title, "sweep": recipe.sweep}, str(file))
    document.set_outputs([str(target)])
    run_sweep(document, Path(), Path(), None, None, progress)
