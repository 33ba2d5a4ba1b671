"""Checking a study's outputs before its first run, so that hours are not lost to a mistake.

`read_study_outputs` checks each output's own options. `check_study_outputs` then checks them
against the `Plan`, which has the varied keys and the runs, and the `StudySchema`, which has the
measured columns. It also makes sure that no two files share a name, and that they can be written.
"""

import logging
from pathlib import Path

from cellauto._jobs.outputs import check_name
from cellauto._jobs.study.outputs import StudyOutput, kind_of, varied_keys_needed_by
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.schema import StudySchema
from cellauto._outputs.loop import check_options
from cellauto._outputs.options import Output
from cellauto._outputs.paths import files_matching
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError
from cellauto._support.fields import as_list
from cellauto._support.files import require_writable
from cellauto._support.tables import require_no_results

_log = logging.getLogger("cellauto")


def read_study_outputs(document: Document) -> list[Output]:
    """Read a study's outputs, and check each as far as can be done without its plan."""
    listed = document.data.get("outputs")
    if listed is None:
        return []
    outputs = []
    for index, given in enumerate(as_list(listed)):
        with document.at("outputs", index):
            output = Output.checked(given)
            check_name(output.path)
            kind_of(output)
        outputs.append(output)
    return outputs


def check_study_outputs(
    plan: Plan, schema: StudySchema, outputs: list[Output], out_dir: Path
) -> list[StudyOutput]:
    """Check a study's outputs against its plan, and return those that will be written.

    Flags may narrow a study to a part of it. The outputs in its file were meant for the whole, so
    one is then left out, with a warning, if it needs the whole or would replace a file.
    """
    document = plan.document
    is_narrowed = _is_narrowed(plan)
    varied = {axis.name for axis in plan.axes}
    taken_paths: set[str] = set()
    checked = []
    for index, output in enumerate(outputs):
        # A trusted path is one that the user gave, as with -o, and not one from the study's file.
        meant_for_whole = is_narrowed and not document.is_trusted("outputs", index, "path")
        if meant_for_whole and not varied_keys_needed_by(output) <= varied:
            _log.warning(f"{output.path} is left out, since it needs the whole study.")
            continue
        with document.at("outputs", index):
            study_output = StudyOutput(index, output, plan, out_dir)
            study_output.fit_to(schema)
            # A path with placeholders stands for many files, each of which holds a group of runs.
            paths = [study_output.path_for(runs[0]) for runs in study_output.groups()]
            _reserve_paths(paths, taken_paths)
            existing = next((file for path in paths for file in files_matching(path)), None)
            if meant_for_whole and existing:
                _log.warning(
                    f"{existing} is left as it is. To save this part of the study, use -o."
                )
                continue
            _check_writing(study_output, paths)
        checked.append(study_output)
    return checked


def _is_narrowed(plan: Plan) -> bool:
    """Whether flags have fixed a varied key, left only one run, or removed `vary`."""
    document = plan.document
    has_flags = any(place[0] != "outputs" for place in document.flags)
    vary_removed = document.assigned.get(("vary",), 0) is None  # by `--set vary=null`
    return bool(plan.pinned) or (has_flags and plan.runs == 1) or vary_removed


def _reserve_paths(paths: list[Path], taken: set[str]) -> None:
    """Add paths to those that are taken. Some file systems ignore case, so this does too."""
    for path in paths:
        key = str(path.resolve()).casefold()
        if key in taken:
            raise CellautoError(f"two files would be called {path}. Change the path.")
        taken.add(key)


def _check_writing(study_output: StudyOutput, paths: list[Path]) -> None:
    """Find what would go wrong when an output's files came to be written."""
    if study_output.kind == "summary":
        for path in paths:
            require_no_results(path)  # a summary must not replace a table of finished runs
    require_writable(paths[0])
    if study_output.kind == "film":
        from cellauto._jobs.study.films import film_source

        first_file = film_source(study_output, next(study_output.groups()), only_start=True)
        check_options(first_file, study_output.output)
