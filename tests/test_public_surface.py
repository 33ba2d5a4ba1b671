"""The public surface is permanent: a name, argument, flag or key may be added, never taken away."""

import inspect

import pytest
from support import ROOT

import cellauto as ca
from cellauto import plugin
from cellauto._cli.main import app
from cellauto._jobs.schema import schema

PINNED = ROOT / "tests" / "stored" / "public-surface.txt"


def inherited(kind, name):
    return any(issubclass(kind, base) and hasattr(base, name) for base in (list, tuple))


def members(prefix, value):
    if inspect.isfunction(value):
        yield f"{prefix}({', '.join(inspect.signature(value).parameters)})"
        return
    yield prefix
    if inspect.isclass(value) and not issubclass(value, Exception):
        names = {*dir(value), *inspect.get_annotations(value)}
        for name in sorted(names):
            member = getattr(value, name, None)
            own_init = name == "__init__" and value in (
                ca.Grid,
                ca.Simulation,
                plugin.Tally,
                plugin.Tree,
            )
            if own_init or not (name.startswith("_") or inherited(value, name)):
                yield from members(f"{prefix}.{name}", member)


def surface():
    for module in (ca, plugin):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    small = {"size": 8, "generations": 8, "soups": 1}
    comparison = ca.compare(["Life"], **small)
    for result in (
        ca.run_experiment({"seed": "block"}),
        ca.identify("block"),
        ca.sweep("Life", **small),
        ca.search(["B/S"], 1),
        comparison,
        comparison[0],
    ):
        yield from members(type(result).__name__, type(result))
    for name, command in app.commands.items():
        flags = (flag for parameter in command.params for flag in parameter.opts if flag[0] == "-")
        yield from (f"$ cellauto {name} {flag}" for flag in flags)
    for name, model in schema()["$defs"].items():
        yield from (f"YAML {name}: {key}" for key in model.get("anyOf", [model])[0]["properties"])


def test_the_public_surface_is_as_pinned():
    """The file keeps a function's earlier signatures, and each must begin its present one."""
    now, pinned = set(surface()), set(PINNED.read_text().splitlines())
    assert now - pinned == set()
    for line in pinned - now:
        assert any(longer.startswith(line.removesuffix(")") + ", ") for longer in now), line


def test_every_public_name_has_a_docstring():
    things = {n: getattr(m, n) for m in (ca, plugin) for n in m.__all__ if callable(getattr(m, n))}
    for name, owner in list(things.items()):
        for part, member in vars(owner).items() if inspect.isclass(owner) else ():
            if (
                part[0] != "_"
                and not inspect.ismemberdescriptor(member)
                and inspect.isroutine(member) | isinstance(member, property)
            ):
                things[f"{name}.{part}"] = member
    made_up = [
        name
        for name, thing in things.items()
        if (thing.__doc__ or f"{name}(").startswith(f"{name}(")
    ]
    assert made_up == []


def test_everything_else_is_marked_private():
    names = [path.name for path in (ROOT / "cellauto").iterdir() if not path.name.startswith("_")]
    assert sorted(names) == ["plugin.py", "py.typed"]
    with pytest.raises(AttributeError):
        ca.Box  # noqa: B018
