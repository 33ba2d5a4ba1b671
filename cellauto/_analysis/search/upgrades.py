"""Upgrading the apgcodes of format 1, where a Generations state stood for itself."""

from cellauto._core.code_numbers import code_numbers, is_renumbered
from cellauto._core.rule import Rule
from cellauto._objects.naming import apgcode_of_cycle, cycle_from_apgcode
from cellauto._patterns.formats.apgcode import encode
from cellauto._patterns.loading import load_pattern
from cellauto._support.errors import CellautoError, short_repr


def format_for(rule: Rule) -> int:
    """The oldest format that can hold a rule's results. The formats differ only in apgcodes."""
    return 2 if is_renumbered(rule.form) else 1


def upgraded_layers(layers: str, rule: Rule) -> str:
    """The part of an apgcode after its kind, in the same phase and orientation."""
    cells = load_pattern(f"xp1_{layers}").to_array()
    if not 0 < cells.max(initial=0) < rule.states:
        raise CellautoError(f"the apgcode with {short_repr(layers)} is not one of the rule {rule}.")
    return encode(code_numbers(cells, rule.form))


def upgraded_code(code: str, rule: Rule) -> str:
    """Catagolue's code for an object. Its least code may now be of another phase or orientation."""
    if not code.startswith("x"):  # it holds no cells
        return code
    kind, _, layers = code.partition("_")
    renumbered = f"{kind}_{upgraded_layers(layers, rule)}"
    cycle = cycle_from_apgcode(renumbered, rule.form)
    return apgcode_of_cycle(cycle, rule.form) if cycle else renumbered
