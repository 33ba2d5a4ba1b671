"""Converting the apgcodes in a search's stored files from format 1 to format 2.

The formats differ only under Generations rules of four or more states. Format 1 encodes each cell's
state as it is. Format 2 follows Catagolue, which gives the dying states other numbers. A code is
upgraded by decoding its cells, renumbering them, and encoding them again.
"""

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
    """Renumber the cells of an apgcode, keeping their phase and orientation.

    `layers` is the code without its prefix: the 153 of xq4_153. It has a layer for each bit of the
    cells' numbers.
    """
    cells = load_pattern(f"xp1_{layers}").to_array()  # any valid prefix serves to decode them
    if not 0 < cells.max(initial=0) < rule.states:
        raise CellautoError(f"the apgcode with {short_repr(layers)} is not one of the rule {rule}.")
    return encode(code_numbers(cells, rule.form))


def upgraded_code(code: str, rule: Rule) -> str:
    """Upgrade a whole apgcode.

    An object's code is the least among all its phases and orientations. Renumbering can change
    which that is, so the object is run to choose again.
    """
    if not code.startswith("x"):  # such as a gun's yl30_5, which encodes no cells
        return code
    kind, _, layers = code.partition("_")
    renumbered = f"{kind}_{upgraded_layers(layers, rule)}"
    cycle = cycle_from_apgcode(renumbered, rule.form)
    return apgcode_of_cycle(cycle, rule.form) if cycle else renumbered
