"""From a checked experiment to its simulations.

An `Assembly` is an experiment with its rules parsed, its grid chosen and its patterns loaded, from
which simulations can be started with any random seed. `assemble` makes one: it resolves the rules,
and leaves the grid and the seed to `_simulation.start`. `assemble_panels` does that for all the
panels of an experiment, and starts their simulations.

The `Document` is the experiment as it was written. `with document.at(key)` gives any error inside
the line of that key.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from cellauto._core.code_numbers import is_renumbered
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.pattern import Pattern
from cellauto._core.rule import DEFAULT_RULE, Rule, without_grid
from cellauto._engines.resources import Resources
from cellauto._jobs.run.model import Experiment
from cellauto._rules.mappings import gives_only_parameters
from cellauto._rules.names import caption_for_rule
from cellauto._rules.parsing import resolve_rule
from cellauto._simulation.simulation import Simulation, new_simulation, require_suitable_grid
from cellauto._simulation.start import (
    LoadedPatterns,
    Start,
    load_patterns,
    resolve_start,
    rule_of_patterns,
)
from cellauto._support.document import Document
from cellauto._support.registry import ENGINES


@dataclass(frozen=True, slots=True)
class Assembly(Start):
    """An experiment with its rules, grid and seed resolved. It needs no files."""

    experiment: Experiment  # as it was written, but with the random seed that it runs with
    names: list[str]  # of the rules, as the user knows them

    def resolved(self) -> Experiment:
        """The experiment with its rules, grid and patterns loaded, for its digest."""
        return self.experiment.changed(
            rule=self.rules, rules=None, neighbourhood=None, grid=self.grid, seed=self.seed
        )

    def simulations(self, random_seed: int, document: Document | None = None) -> list[Simulation]:
        """Start a simulation for each rule. With a document, errors name their lines in it."""
        document = document or Document(None)
        cells = self.cells(random_seed, document)
        rule_key = "rules" if self.experiment.rules else "rule"
        with document.at("grid" if self.experiment.grid else rule_key):
            for rule in self.rules:
                require_suitable_grid(rule, self.grid, cells.background)
        with document.at("engine"):
            return [
                new_simulation(cells, without_grid(rule), self.resources, random_seed)
                for rule in self.rules
            ]


def assemble(experiment: Experiment, document: Document, resources: Resources) -> Assembly:
    """Resolve an experiment whose rules all start from its one seed."""
    resources = replace(resources, engine=experiment.engine)
    with document.at("neighbourhood"):
        neighbourhood = experiment.neighbourhood.made() if experiment.neighbourhood else None
    with document.at("engine"):
        ENGINES.get(resources.engine)

    written_rules = _written_rules(experiment)
    rules = []
    for index, written in enumerate(written_rules):
        with _at_rule(experiment, document, index):
            rules.append(resolve_rule(written, neighbourhood, document.folder))
    patterns = load_patterns(experiment.seed, rules[0] if rules else None, document)
    if not rules:
        rules = [_rule_from_seed(experiment, patterns, neighbourhood, document)]
    for index, rule in enumerate(rules):
        with _at_rule(experiment, document, index):
            rule._definition.require_accurate()

    start = resolve_start(experiment.seed, patterns, rules, experiment.grid, resources, document)
    if "random_seed" not in experiment.given:
        random_seed = start.saved_random_seed(document)
        if random_seed is not None:
            experiment = experiment.changed(random_seed=random_seed)
    if written_rules and not neighbourhood:
        names = list(map(caption_for_rule, start.rules, written_rules))
    else:  # with another neighbourhood, the name that was typed is not this rule's
        names = [caption_for_rule(rule, None) for rule in start.rules]
    return Assembly(start.rules, start.grid, start.seed, resources, experiment, names)


def _written_rules(experiment: Experiment) -> list[Any]:
    """The rules as the experiment gives them. There are none if it leaves the rule to its seed."""
    if experiment.rule is None:
        return [panel.rule for panel in experiment.rules or []]
    return [] if gives_only_parameters(experiment.rule) else [experiment.rule]


def _at_rule(
    experiment: Experiment, document: Document, index: int
) -> AbstractContextManager[None]:
    """A context in which errors name the line of one of the experiment's rules."""
    return document.at("rules", index) if experiment.rules else document.at("rule")


def _rule_from_seed(
    experiment: Experiment,
    patterns: LoadedPatterns,
    neighbourhood: Neighbourhood | None,
    document: Document,
) -> Rule:
    """The seed's own rule or the default, with any parameters such as `rule: {noise: 0.1}`."""
    seeds_rule = rule_of_patterns(patterns, document)
    with document.at("neighbourhood"):
        rule = resolve_rule(seeds_rule or DEFAULT_RULE, neighbourhood)
    with document.at("rule"):
        return resolve_rule({"name": rule, **(experiment.rule or {})})


def assemble_panels(
    experiment: Experiment, document: Document, resources: Resources
) -> tuple[list[Assembly], list[Simulation]]:
    """Resolve an experiment, and start a simulation for each panel or for its one rule.

    The panels share one assembly, unless they start from different cells or some panel takes its
    rule from its seed. Then each has its own.
    """
    panels = experiment.rules or []
    panel_experiments = [
        _panel_as_experiment(experiment, document, index) for index in range(len(panels))
    ]
    documents = [panel_document for _, panel_document in panel_experiments]
    if any(panel.seed or panel.rule is None for panel in panels):
        assemblies = [assemble(*panel, resources) for panel in panel_experiments]
        return assemblies, _start_all(assemblies, documents)

    shared = assemble(experiment, document, resources)
    if len(set(map(_state_encoding, shared.rules))) > 1:  # one seed may then give different cells
        assemblies = [assemble(*panel, resources) for panel in panel_experiments]
        if any(_patterns_in(assembly) != _patterns_in(shared) for assembly in assemblies):
            return assemblies, _start_all(assemblies, documents)
    return [shared], _start_all([shared], [document])


def _start_all(assemblies: list[Assembly], documents: list[Document]) -> list[Simulation]:
    simulations = []
    for assembly, document in zip(assemblies, documents):
        simulations += assembly.simulations(assembly.experiment.random_seed, document)
    return simulations


def _state_encoding(rule: Rule) -> tuple[bool, int]:
    """The facts about a rule that decide which states an array of floats or an apgcode means.

    Under Lenia a float is a value from 0 to 1, and not a state. Under a Generations rule, the
    numbers in an apgcode stand for states in a way that depends on how many states there are.
    """
    renumbered_states = rule.states if is_renumbered(rule.form) else 0
    return rule._definition.has_values(), renumbered_states


def _patterns_in(assembly: Assembly) -> list[Pattern | None]:
    return [item.pattern for item in assembly.seed]


def _panel_as_experiment(
    experiment: Experiment, document: Document, index: int
) -> tuple[Experiment, Document]:
    """One panel as an experiment of its own, with a document that gives it the panel's lines."""
    panel = (experiment.rules or [])[index]
    panel_place = ("rules", index)
    # `lines` maps a path of keys to its line number. The panel's keys move to the top level, so
    # the line of ("rules", 2, "seed") becomes that of ("seed",).
    replaced_keys = {"rule", "seed"} if panel.seed else {"rule"}
    lines = {
        place: line for place, line in document.lines.items() if replaced_keys.isdisjoint(place[:1])
    }
    if panel_place in document.lines:  # the panel may be a rule alone, with no `rule` key
        lines[("rule",)] = document.lines[panel_place]
    for place, line in document.lines.items():
        if place[:2] == panel_place and len(place) > 2:
            lines[place[2:]] = line
    return (
        experiment.changed(rule=panel.rule, rules=None, seed=panel.seed or experiment.seed),
        replace(document, lines=lines, piped=None if panel.seed else document.piped),
    )
