"""Saying why a text names no rule, and what to try."""

import re

from cellauto._rules.catalogue import named_rules
from cellauto._support.errors import CellautoError, short_repr, suggestion

# Notations from elsewhere, which would otherwise be reported as slips of the pen.
_FOREIGN = {
    r"r[0-9]+,.*,n[@w].*l": "triangular rules with their own weights",
    r"b[0-8]*/?s[0-8]*/?f[0-8]*/?k[0-8]*/?l[0-8]*": "BSFKL rules",
}


def foreign_notation(text: str) -> CellautoError | None:
    for notation, kind in _FOREIGN.items():
        if re.fullmatch(notation, text[:200], re.IGNORECASE):
            return CellautoError(
                f"cannot run {short_repr(text)}: {kind} are not supported. "
                "Use a .rule file that emulates it."
            )
    return None


def unknown_name(name: str) -> CellautoError:
    if name.isdigit():
        return CellautoError(
            f"the rule {short_repr(name)} is ambiguous. Write 'Rule {name[:9]}' for a one-dimensional "
            "rule, or birth and survival counts as in B3/S23."
        )
    hint = suggestion(
        name,
        (known for entry in named_rules() for known in (entry.name, *entry.aliases)),
        "Use a notation such as B3/S23, a name from `cellauto list rules`, or put its .rule file "
        "beside the pattern or in a folder of CELLAUTO_PATH. Golly's rules need Golly installed.",
    )
    return CellautoError(f"unknown rule name {short_repr(name)}. {hint}")
