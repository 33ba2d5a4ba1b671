"""The names that the atlas shows for a rule, and the other spellings that its search box accepts.

The atlas is the web page of a sweep's results. Its script, web/spellings.js, can itself read the
many ways to write a rule of range 1, such as B3/S23. For a Larger than Life rule, this module lists
every spelling in advance.
"""

from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Rule
from cellauto._reports.sweep_table import catalogue_aliases
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.parameters import Model, base_definition, noise_and_synchrony
from cellauto._rules.spelling import with_values


def names_for(rule: Rule) -> list[str]:
    """A rule's names. The atlas shows the first.

    A rule with noise, or with synchrony (only some cells update at each step), takes the names of
    the plain rule, each followed by those parameters.
    """
    if names := catalogue_aliases().get(str(rule)):
        return names
    base = base_definition(rule)  # without noise or synchrony
    names = catalogue_aliases().get(str(base), [])
    # A built-in model's text begins with its title, as in `Ising T=2`. The text of one that a user
    # wrote out is its whole definition, which is too long to show.
    if not names and isinstance(base, Model) and not str(base).startswith(base.title):
        names = [base.title]
    parameters = noise_and_synchrony(rule._definition)
    return [with_values(name, parameters) for name in names]


def larger_than_life_spellings(rule: Rule) -> list[str]:
    """The ways to write a Larger than Life rule with one interval for birth and one for survival.

    The list is empty for any other rule.
    """
    base = base_definition(rule)
    if not isinstance(base, Totalistic) or base.neighbourhood.radius == 1:
        return []
    # `runs` has the (least, greatest) count of each interval.
    if len(base.birth.runs) != 1 or len(base.survival.runs) != 1:
        return []
    radius = base.neighbourhood.radius
    states = base.states
    birth_min, birth_max = base.birth.runs[0]
    survival_min, survival_max = base.survival.runs[0]
    text = str(base)
    # The neighbourhood is the text's last part, such as ",NN". Without one it is Moore's, ",NM".
    shape = text[text.rindex(",N") :] if ",N" in text else ",NM"
    # A rule of two states may be written with C0 or with C2.
    prefixes = [f"R{radius},C{count}" for count in ([0, 2] if states == 2 else [states])]

    # As in R5,C2,S33-57,B34-45,NM.
    spellings = [f"{prefix},S{base.survival},B{base.birth}{shape}" for prefix in prefixes]
    # As in R5,C0,M1,S34..58,B34..45,NM. With M1 a cell counts itself.
    for prefix in prefixes:
        for middle in (0, 1):
            survival = f"S{survival_min + middle}..{survival_max + middle}"
            spellings.append(f"{prefix},M{middle},{survival},B{birth_min}..{birth_max}{shape}")
    if base.neighbourhood.shape_name != MOORE.shape_name:
        return spellings

    # As in r5b34t45s34t58 and 5,34,45,34,58. In both a cell counts itself.
    compact = f"r{radius}b{birth_min}t{birth_max}s{survival_min + 1}t{survival_max + 1}"
    if states > 2:
        return [*spellings, f"g{states}{compact}"]
    numbers = f"{radius},{birth_min},{birth_max},{survival_min + 1},{survival_max + 1}"
    return [*spellings, compact, numbers]
