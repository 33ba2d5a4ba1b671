"""`cellauto explain`."""

from __future__ import annotations

import os
import shlex
import textwrap
from typing import TYPE_CHECKING, Any

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, printable, reporting
from cellauto._cli.options import Command

if TYPE_CHECKING:
    from cellauto._analysis.classify.theory import FixedPoint
    from cellauto._core.rule import Rule
    from cellauto._rules.catalogue import NamedRule

_WIDEST_DRAWING = 15  # in range
_MOST_CASES = 2**25  # that are shown as a fraction


@click.command(cls=Command)
@click.argument("rule")
@options.json_flag
def explain(rule: str, as_json: bool) -> None:
    """Say in words what a rule does, and draw its neighbourhood.

    RULE is any notation or name, a .rule file, or a YAML file with a rule in it.
    """
    with reporting():
        from cellauto._analysis.classify.theory import fixed_points, langtons_lambda
        from cellauto._core.grid import grid_in_words
        from cellauto._core.rule import rule_in_words
        from cellauto._rules.parsing import name_for, names_of, parse_rule

        parsed = parse_rule(rule)
        entries, points = names_of(parsed), fixed_points(parsed.form)
        about: dict[str, Any] = {
            "rule": str(parsed),
            "names": [name for entry in entries for name in (entry.name, *entry.aliases)],
            "namesakes": {name: text for e in entries for name, text in e.namesakes.items()},
            "states": parsed.states,
            "grid": grid_in_words(parsed.grid) if parsed.grid else None,
            "character": entries[0].character if entries else None,
            "description": rule_in_words(parsed),
            "neighbourhood": _drawing(parsed),
            "lambda": langtons_lambda(parsed.form),
            "mean_field": None if points is None else [point._asdict() for point in points],
            "command": _showcase(parsed, entries, rule),
        }
    if as_json:
        print_json(about)
        return
    facts = {
        "rule": name_for(parsed, None),
        "names": ", ".join(about["names"]),
        "states": about["states"],
        "grid": about["grid"],
        "lambda": about["lambda"] is not None and _lambda_in_words(about["lambda"], parsed),
        "mean field": points is not None and _mean_field_in_words(points),
    }
    print_facts((name, value) for name, value in facts.items() if value)
    clashes = (
        f"Other sources, such as LifeViewer, give the name {name} to a different rule: {text}."
        for name, text in about["namesakes"].items()
    )
    for paragraph in filter(None, (about["character"], about["description"], *clashes)):
        lines = (part for line in paragraph.split("\n") for part in textwrap.wrap(line, 88))
        click.echo("\n" + "\n".join(map(printable, lines)))
    click.echo("\nIts neighbourhood, with the cell in brackets:\n")
    click.echo("\n".join(f"  {row}" for row in about["neighbourhood"]))
    click.echo(f"\nTo see it: {printable(about['command'])}")


def _lambda_in_words(share: float, rule: Rule) -> str:
    from cellauto._core.rule import weights_of

    seen = (weights_of(rule) != 0).ravel()
    seen[len(seen) // 2] = True
    cases = rule.states ** min(int(seen.sum()), 64)
    counted = f"{round(share * cases)}/{cases} = " * (cases <= _MOST_CASES)
    return f"{counted}{share:.4f} of neighbourhoods lead to a state other than 0"


def _mean_field_in_words(points: list[FixedPoint]) -> str:
    each = (f"{p.density:g} ({'stable' if p.stable else 'unstable'})" for p in points)
    return f"keeps the densities {', '.join(each)}" if points else "keeps every density"


def _drawing(rule: Rule) -> list[str]:
    import numpy as np

    from cellauto._core.choice import Choice
    from cellauto._core.forms import weights_in
    from cellauto._core.rule import weights_of
    from cellauto._rules.parameters import base_definition

    weights, (rx, ry), note = weights_of(rule), rule.form.reach, []
    if isinstance(form := rule.form, Choice) and (first := form.forms[form.sources.flat[0]]):
        own = weights_in(first, form.reach)
        if not np.array_equal(own != 0, weights != 0):
            weights, note = own, ["(for the cell (0, 0) at generation 0)"]
    # Most weights only tell the neighbours apart; a neighbourhood's own are part of the rule.
    weights = weights if hasattr(base_definition(rule), "neighbourhood") else weights != 0
    step = -(-max(rx, ry) // _WIDEST_DRAWING)
    weights = weights[ry % step :: step, rx % step :: step].astype(int)
    plain = bool(np.isin(weights, (0, 1)).all())
    marks = [["." if not w else "#" if plain else str(w) for w in row] for row in weights.tolist()]
    width = max(len(mark) for row in marks for mark in row)
    rows = [[f" {mark:>{width}} " for mark in row] for row in marks]
    rows[ry // step][rx // step] = f"[{marks[ry // step][rx // step]:>{width}}]"
    note += [f"(range {max(rx, ry)}: one mark for each {step} cells)"] if step > 1 else []
    return ["".join(row).rstrip() for row in rows] + note


def _showcase(rule: Rule, entries: list[NamedRule], typed: str) -> str:
    from cellauto._core.choice import stays_uniform
    from cellauto._core.rule import Rule
    from cellauto._rules.parameters import base_definition
    from cellauto._rules.parsing import names_of
    from cellauto._rules.written.rule import Written

    entry = next(iter(entries or names_of(Rule(base_definition(rule)))), None)
    seed, text = entry and entry.seed, typed if str(rule).startswith("{") else str(rule)
    text = entry.name if entries and entry and len(text) > 30 and rule == Rule(entry.rule) else text
    words = ["cellauto", "run", seed or "soup", "--rule", text]
    if not (rule.grid or (seed and stays_uniform(rule.form, 0))):
        words += ["--grid", "200x1" if rule.one_dimensional else "200x200"]
    shares = entry and entry.shares
    if not entry and isinstance(base_definition(rule), Written) and rule.states > 2:
        shares = dict.fromkeys(rule._definition.state_names()[1:], 1000 // rule.states / 1000)
    if shares:
        words += ["--shares", ",".join(f"{state}={share}" for state, share in shares.items())]
    elif entry and entry.density and not seed:
        words += ["--density", str(entry.density)]
    words += ["-o", "run.png" if rule.one_dimensional else "run.gif"]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """cmd.exe knows only double quotes, but inside those PowerShell would expand a $."""
    quoted = shlex.quote(word)
    return f'"{word}"' if os.name == "nt" and quoted != word and "$" not in word else quoted
