"""The JSON Schema of experiment files. Run this module to print docs/experiment.schema.json."""

import json
from typing import Any

from pydantic import TypeAdapter

from cellauto._experiment.model import Experiment
from cellauto._experiment.sweep_model import SweepExperiment

_TEXT, _LIST = {"type": "string"}, {"type": "array"}
_SHORT_FORMS: dict[str, list[dict[str, Any]]] = {
    "SeedItem": [_TEXT],
    "Output": [_TEXT],
    "NeighbourhoodSpec": [_TEXT, _LIST],
    "GridSpec": [_TEXT, _LIST, {"type": "integer"}],
    "SoupSpec": [{"type": "null"}, {"const": True}],
}
_ONE_OR_MANY = {
    "Experiment": ("seed", "outputs"),
    "SweepExperiment": ("outputs",),
    "SweepSpec": ("rules", "sizes", "densities", "random_seeds"),
}


def schema() -> dict[str, Any]:
    """The models' own schema, widened by the short forms that they expand before checking."""
    whole = TypeAdapter(Experiment | SweepExperiment).json_schema()
    models = whole["$defs"]
    for model, keys in _ONE_OR_MANY.items():
        properties = models[model]["properties"]
        for key in keys:
            properties[key] = {"anyOf": [properties[key], properties[key]["items"]]}
    for model, forms in _SHORT_FORMS.items():
        models[model] = {"anyOf": [models[model], *forms]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cellauto experiment",
        **whole,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
