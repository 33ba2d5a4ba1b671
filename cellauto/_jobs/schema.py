"""The JSON Schema of experiment files. Run this module to print docs/experiment.schema.json."""

import json
from typing import Any, get_args, get_origin

from cellauto._jobs.run.model import Experiment
from cellauto._jobs.search.model import SearchExperiment
from cellauto._jobs.sweep.model import SweepExperiment
from cellauto._support.fields import Fields, ReadBy, split_annotation


def schema() -> dict[str, Any]:
    models: dict[str, Any] = {}
    either = [
        _schema_of(model, models) for model in (Experiment, SweepExperiment, SearchExperiment)
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cellauto experiment",
        "anyOf": either,
        "$defs": models,
    }


def _schema_of(annotation: Any, models: dict[str, Any]) -> dict[str, Any]:
    kind, notes = split_annotation(annotation)
    readers = [note for note in notes if isinstance(note, ReadBy)]
    if readers and (given := readers[0].schema):
        forms = [given if isinstance(given, dict) else _schema_of(given, models)]
    elif get_origin(kind) is list:
        item = _schema_of(get_args(kind)[0], models)
        forms = [{"type": "array", "items": item}, *[item] * bool(readers)]  # one stands for a list
    elif get_origin(kind) is dict:
        forms = [{"type": "object", "additionalProperties": _schema_of(get_args(kind)[1], models)}]
    elif kind in (str, bool):
        forms = [{"type": "string" if kind is str else "boolean"}]
    else:
        models[kind.__name__] = {"anyOf": [_keys_of(kind, models), *kind.short_forms]}
        forms = [{"$ref": f"#/$defs/{kind.__name__}"}]
    forms += [{"type": "null"}] * (None in notes)
    described = {"description": notes[-1]} if notes and isinstance(notes[-1], str) else {}
    return ({"anyOf": forms} if forms[1:] else forms[0]) | described


def _keys_of(model: type[Fields], models: dict[str, Any]) -> dict[str, Any]:
    keys = {key: _schema_of(kind, models) for key, kind in model.keys.items()}
    for key in keys:
        if isinstance(default := getattr(model, key, None), int | float | str):
            keys[key] |= {"default": default}
    return {
        "type": "object",
        "description": model.__doc__,
        "properties": keys,
        "required": [key for key in keys if not hasattr(model, key)],
        "additionalProperties": model.other_keys,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
