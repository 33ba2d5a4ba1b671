"""Making an output again from the recipe inside it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cellauto._catalogue.packing import distrusting, unpack_pattern, unpack_rule
from cellauto._errors import CellautoError, located, whole_number
from cellauto._experiment.document import Document
from cellauto._files import user_path
from cellauto._progress import Progress
from cellauto._render.calls import save_picture
from cellauto._render.options import PICTURE_OPTIONS, Output, parse_box
from cellauto._render.recipes import extract
from cellauto._render.recording import Recording
from cellauto._simulation import Simulation

_FILMS = {".gif", ".mp4"}


def replay(file: Path, target: Path, progress: Progress) -> None:
    with located(str(file)), distrusting("recipe", "Use the file just as cellauto wrote it."):
        recipe = extract(user_path(file))
        kind, title = recipe["kind"], str(recipe.get("title", ""))
        options = _options_for(target, recipe.get("output", {}), recipe["extension"])
        output = Output.from_arguments({**options, "path": str(target)})
        generations = whole_number(recipe.get("generations", 0), "generations", 0)
        seeds = [unpack_pattern(seed) for seed in recipe.get("seeds", ())]
        captions = [str(caption) for caption in recipe.get("captions", ())]
        probes = {name: parse_box(box) for name, box in recipe.get("probes", {}).items()}
        if kind == "comparison":
            from cellauto._analysis.trial import Settings

            trials = [
                (unpack_rule(t["rule"]), str(t["name"]), Settings(**t["settings"]))
                for t in recipe["trials"]
            ]
        elif kind not in ("run", "picture", "sweep") or (kind != "sweep" and not seeds):
            raise CellautoError("the recipe is damaged: it does not say what to run.")

    if kind == "run":
        Recording(
            [Simulation(seed) for seed in seeds], generations, captions, title, progress, probes
        ).write([output])
    elif kind == "picture":
        save_picture(seeds[0], target, options)
    elif kind == "comparison":
        from cellauto._analysis.classify import Comparison, compare_under
        from cellauto._reports.comparison import write_comparison

        results = (
            replace(compare_under([rule], settings)[0], name=name)
            for rule, name, settings in trials
        )
        write_comparison(Comparison(results), [output], title, generations, progress)
    else:
        from cellauto._experiment.sweeps import run_sweep

        data = {"title": title, "sweep": recipe.get("sweep"), "outputs": [str(target)]}
        run_sweep(
            Document(data, str(file), flags={("outputs", 0, "path"): "-o"}),
            Path(),
            Path(),
            None,
            None,
            progress,
        )


def _options_for(target: Path, options: dict[str, Any], made_as: str) -> dict[str, Any]:
    """All of the old output's options, or those that carry over to another kind of file."""
    extensions = {target.suffix.lower(), made_as}
    if len(extensions) == 1 or extensions == _FILMS:
        return options
    pictures = extensions <= {*_FILMS, ".png"}
    return {name: value for name, value in options.items() if pictures and name in PICTURE_OPTIONS}
