"""The public surface is permanent: a name, argument, flag or key may be added, never taken away."""

import inspect

import pytest
import typer
from support import ROOT

import cellauto as ca
from cellauto import plugin
from cellauto._cli.main import app
from cellauto._experiment.schema import schema

PINNED = ROOT / "tests" / "stored" / "public-surface.txt"


def members(prefix, value):
    if inspect.isfunction(value):
        yield f"{prefix}({', '.join(inspect.signature(value).parameters)})"
        return
    yield prefix
    if inspect.isclass(value) and not issubclass(value, Exception):
        names = {*dir(value), *getattr(value, "__annotations__", ())}
        for name in sorted(names):
            member = getattr(value, name, None)
            own_init = name == "__init__" and value in (
                ca.Grid,
                ca.Simulation,
                plugin.Tally,
                plugin.Tree,
            )
            if own_init or not (name.startswith("_") or hasattr(list, name)):
                yield from members(f"{prefix}.{name}", member)


def surface(folder):
    for module in (ca, plugin):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    (folder / "e.yaml").write_text("seed: block")
    comparison = ca.compare(["Life"], size=8, generations=8, soups=1)
    for result in (
        ca.run_experiment(folder / "e.yaml"),
        ca.identify("block"),
        comparison,
        comparison[0],
    ):
        yield from members(type(result).__name__, type(result))
    for name, command in typer.main.get_command(app).commands.items():
        flags = (flag for parameter in command.params for flag in parameter.opts if flag[0] == "-")
        yield from (f"$ cellauto {name} {flag}" for flag in flags)
    for name, model in schema()["$defs"].items():
        yield from (f"YAML {name}: {key}" for key in model.get("anyOf", [model])[0]["properties"])


def test_the_public_surface_is_as_pinned(tmp_path):
    assert sorted(surface(tmp_path)) == PINNED.read_text().splitlines()


def test_everything_else_is_marked_private():
    names = [path.name for path in (ROOT / "cellauto").iterdir() if not path.name.startswith("_")]
    assert sorted(names) == ["plugin.py", "py.typed"]
    with pytest.raises(AttributeError):
        ca.Box  # noqa: B018
