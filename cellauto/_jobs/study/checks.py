"""Checking a study's outputs before its first run."""

import logging
from pathlib import Path

from cellauto._jobs.outputs import check_name
from cellauto._jobs.study.outputs import StudyOutput, keys_named_by, kind_of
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


def outputs_in(document: Document) -> list[Output]:
    outputs, listed = [], document.data.get("outputs")
    for index, given in enumerate([] if listed is None else as_list(listed)):
        with document.at("outputs", index):
            outputs.append(output := Output.checked(given))
            check_name(output.path)
            kind_of(output)
    return outputs


def checked_outputs(
    plan: Plan, survey: StudySchema, outputs: list[Output], out_dir: Path
) -> list[StudyOutput]:
    document, wanted, taken = plan.document, [], set()
    flagged = any(place[0] != "outputs" for place in document.flags)
    narrowed = (
        plan.pinned or (flagged and plan.runs == 1) or document.assigned.get(("vary",), 0) is None
    )
    for index, output in enumerate(outputs):
        spared = narrowed and not document.is_trusted("outputs", index, "path")
        if spared and not keys_named_by(output) <= {axis.name for axis in plan.axes}:
            _log.warning(f"{output.path} is left out, since it needs the whole study.")
            continue
        with document.at("outputs", index):
            (each := StudyOutput(index, output, plan, out_dir)).fit_to(survey)
            paths = [each.path_for(runs[0]) for runs in each.groups()]
            for path in paths:
                if (key := str(path.resolve()).casefold()) in taken:
                    raise CellautoError(f"two files would be called {path}. Change the path.")
                taken.add(key)
            existing = next((file for path in paths for file in files_matching(path)), None)
            if spared and existing:
                _log.warning(
                    f"{existing} is left as it is. To save this part of the study, use -o."
                )
                continue
            if each.kind == "summary":
                for path in paths:
                    require_no_results(path)
            require_writable(paths[0])
            if each.kind == "film":
                from cellauto._jobs.study.films import film_of

                check_options(film_of(each, next(each.groups()), only_start=True), output)
        wanted.append(each)
    return wanted
