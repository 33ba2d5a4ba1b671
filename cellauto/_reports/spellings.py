"""What to call a rule in the atlas, and what else its search box should find it by."""

from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Rule
from cellauto._reports.sweep_table import catalogue_aliases
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.parameters import Model, base_definition, noise_and_synchrony
from cellauto._rules.spelling import with_values


def names_for(rule: Rule) -> list[str]:
    """The first is the one to show."""
    if names := catalogue_aliases().get(str(rule)):
        return names
    plain, chance = base_definition(rule), noise_and_synchrony(rule._definition)
    names = catalogue_aliases().get(str(plain), [])
    if not names and isinstance(plain, Model) and not str(plain).startswith(plain.title):
        names = [plain.title]  # a written rule, whose text is the whole of it
    return [with_values(name, chance) for name in names]


def wide_spellings(rule: Rule) -> list[str]:
    """Of a Larger than Life rule. web/spellings.js reads the many ways to write B3/S23."""
    own = base_definition(rule)
    if not isinstance(own, Totalistic) or (r := own.neighbourhood.radius) == 1:
        return []
    if not len(own.birth.runs) == len(own.survival.runs) == 1:
        return []
    (b0, b1), (s0, s1), text = *own.birth.runs, *own.survival.runs, str(own)
    shape, states = text[text.rindex(",N") :] if ",N" in text else ",NM", own.states
    spellings = [
        *(
            f"R{r},C{c},S{own.survival},B{own.birth}{shape}"
            for c in {states, states * (states > 2)}
        ),
        *(
            f"R{r},C{c},M{m},S{s0 + m}..{s1 + m},B{b0}..{b1}{shape}"
            for c in {states, states * (states > 2)}
            for m in (0, 1)
        ),
    ]
    if own.neighbourhood.shape_name == MOORE.shape_name:
        spellings.append(f"g{states}" * (states > 2) + f"r{r}b{b0}t{b1}s{s0 + 1}t{s1 + 1}")
        spellings += [f"{r},{b0},{b1},{s0 + 1},{s1 + 1}"] * (states == 2)
    return spellings
