"""Telling which kind of job a document describes."""

from typing import Literal

from cellauto._support.document import Document
from cellauto._support.errors import CellautoError
from cellauto._support.fields import standard_key

JobKind = Literal["run", "study", "sweep", "search"]


def job_kind(document: Document) -> JobKind:
    """The kind of job in a document, from its top-level keys.

    This reads the raw settings, before they are checked. A study's document could not be checked
    as a whole anyway, since a key that each run needs may appear only under `vary`.
    """
    items = document.data.items() if isinstance(document.data, dict) else ()
    keys = {standard_key(key) for key, value in items if value is not None}
    if keys >= {"sweep", "search"}:
        with document.at("search"):
            raise CellautoError("give `sweep` or `search`, but not both.")
    if "sweep" in keys:
        return "sweep"
    if "search" in keys:
        return "search"
    return "study" if keys & {"vary", "repeats"} else "run"
