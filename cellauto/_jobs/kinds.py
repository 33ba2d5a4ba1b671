"""Telling which kind of job a document describes."""

from typing import Literal

from cellauto._support.document import Document
from cellauto._support.fields import standard_key

JobKind = Literal["run", "study", "sweep", "search"]


def job_kind(document: Document) -> JobKind:
    """The kind of job in a document that has not been checked yet."""
    items = document.data.items() if isinstance(document.data, dict) else ()
    keys = {standard_key(key) for key, value in items if value is not None}
    if "sweep" in keys:
        return "sweep"
    if "search" in keys:
        return "search"
    return "study" if keys & {"vary", "repeats"} else "run"
