"""The JSON Schema of job files, made from the annotations of their settings classes.

A settings class is a subclass of `Fields`, and each of its keys has a type. `Annotated` may add two
kinds of note to that type. A `ReadBy`, or reader, converts the value as it is written, and may
bring a schema of its own. A final string describes the key. A class's `short_forms` are the schemas
of what may be written in place of its mapping, such as `grid: 64` for `grid: {size: 64}`.

Run this module to print docs/experiment.schema.json.
"""

import json
from typing import Any, get_args, get_origin

from cellauto._jobs.run.model import Experiment
from cellauto._jobs.search.model import SearchExperiment
from cellauto._jobs.sweep.model import SweepExperiment
from cellauto._support.fields import Fields, ReadBy, split_annotation

JsonSchema = dict[str, Any]


def schema() -> JsonSchema:
    """The schema that any job file meets. Each settings class is defined once, under `$defs`."""
    definitions: dict[str, JsonSchema] = {}
    models = Experiment, SweepExperiment, SearchExperiment
    alternatives = [_schema_of(model, definitions) for model in models]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cellauto experiment",
        "anyOf": alternatives,
        "$defs": definitions,
    }


def _schema_of(annotation: Any, definitions: dict[str, JsonSchema]) -> JsonSchema:
    """The schema of one annotation. Any settings classes in it are added to `definitions`."""
    kind, notes = split_annotation(annotation)
    reader = next((note for note in notes if isinstance(note, ReadBy)), None)
    alternatives = _alternatives(kind, reader, definitions)
    if None in notes:  # the type is `... | None`
        alternatives.append({"type": "null"})
    # A reader's schema is shared between keys, so it is copied before anything is added to it.
    result: JsonSchema = {"anyOf": alternatives} if len(alternatives) > 1 else dict(alternatives[0])
    if notes and isinstance(notes[-1], str):
        result["description"] = notes[-1]
    return result


def _alternatives(
    kind: Any, reader: ReadBy | None, definitions: dict[str, JsonSchema]
) -> list[JsonSchema]:
    """The schema of each way in which a value of some type may be written, apart from null."""
    if reader and reader.schema:
        given = reader.schema
        return [given if isinstance(given, dict) else _schema_of(given, definitions)]
    if get_origin(kind) is list:
        item = _schema_of(get_args(kind)[0], definitions)
        array = {"type": "array", "items": item}
        return [array, item] if reader else [array]  # a reader lets one item stand for a list
    if get_origin(kind) is dict:
        value = _schema_of(get_args(kind)[1], definitions)
        return [{"type": "object", "additionalProperties": value}]
    if kind in (str, bool):
        return [{"type": "string" if kind is str else "boolean"}]
    definitions[kind.__name__] = {"anyOf": [_object_schema(kind, definitions), *kind.short_forms]}
    return [{"$ref": f"#/$defs/{kind.__name__}"}]


def _object_schema(model: type[Fields], definitions: dict[str, JsonSchema]) -> JsonSchema:
    """The schema of a settings class when it is written in full, as keys and values."""
    properties = {key: _schema_of(kind, definitions) for key, kind in model.keys.items()}
    for key in properties:
        default = getattr(model, key, None)
        if isinstance(default, int | float | str):
            properties[key]["default"] = default
    return {
        "type": "object",
        "description": model.__doc__,
        "properties": properties,
        "required": [key for key in properties if not hasattr(model, key)],
        "additionalProperties": model.other_keys,  # whether it accepts keys that it does not list
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
