"""What a pattern file may hold beside its cells: rules of its own, and LifeViewer scripts.

A file can carry the table of its rule in a `@RULE` section, before or after the cells. Loading
splits those sections off, and saving adds one back. A script, in `[[ ]]`, is never run.
"""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.formats.sniffing import RLE_HEADER, text_format
from cellauto._rules.families.rule_files import RuleFile, parse_rule_file, with_headings
from cellauto._rules.parameters import base_definition
from cellauto._rules.spelling import split_spelling
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, warn
from cellauto._support.registry import folded_name

_RULE_HEADING = re.compile(r"(?im)^[ \t]*@RULE\b[ \t]*(\S*)")  # @RULE WireWorld
_ANY_HEADING = re.compile(r"(?m)^\s*@([A-Z]+)")  # @TABLE
_APPEARANCE_HEADINGS = {"COLORS", "COLOURS", "ICONS", "NAMES"}
_SCRIPT = re.compile(r"\[\[([^\[\]]*)")  # [[ ZOOM 4 ]]
_QUOTED = re.compile(r'"[^"]*"')
_ADDS_CELLS = re.compile(r"\b(?:PASTE|RANDOMI[SZ]E)\b")


class RuleSection(NamedTuple):
    """A `@RULE` section of a pattern file, and the number of the line on which it starts."""

    name: str
    text: str
    line: int


def split_off_rules(source: Source) -> tuple[Source, list[RuleSection]]:
    """Split a file into the pattern and its `@RULE` sections. Every line keeps its number."""
    text = source.text
    heading = _RULE_HEADING.search(text) if "@" in text else None
    if heading is None:
        return source, []
    start = heading.start()
    end = _end_of_rules(text, start)
    blank_lines = "\n" * text.count("\n", start, end)
    pattern = Source((text[:start] + blank_lines + text[end:]).encode())
    if not pattern.text.strip():
        raise CellautoError("this is a rule file, with no cells. Give it as the rule instead.")
    if text_format(pattern) is None:  # the rest is no pattern that we know, so leave the file whole
        return source, []
    limits.RULE_FILE_BYTES.check(end - start)
    return pattern, _sections_between(text, start, end)


def _end_of_rules(text: str, start: int) -> int:
    """The offset at which the rule sections that begin at `start` end.

    They run to the end of the file, unless they come before an RLE pattern. Then they stop at its
    `x = ...` header, or at the `#CXRLE` line above that.
    """
    if RLE_HEADER.search(text, 0, start):
        return len(text)
    header = RLE_HEADER.search(text, start)
    if header is None:
        return len(text)
    position_line = text.rfind("\n#CXRLE", start, header.start())
    return header.start() if position_line < 0 else position_line + 1


def _sections_between(text: str, start: int, end: int) -> list[RuleSection]:
    starts = [heading.start() for heading in _RULE_HEADING.finditer(text, start, end)]
    line = text.count("\n", 0, start) + 1
    sections = []
    for first, last in pairwise([*starts, end]):
        name = _RULE_HEADING.findall(text, first, last)[0]
        sections.append(RuleSection(name, text[first:last].rstrip() + "\n", line))
        line += text.count("\n", first, last)
    return sections


def parse_embedded_rule(
    raw: RawPattern, sections: list[RuleSection]
) -> tuple[RawPattern, Rule | None]:
    """Parse the section that the pattern names, or the first if it names no rule.

    The pattern is returned too, since it then takes that section's name as its rule.
    """
    sections = [section for section in sections if not _only_sets_appearance(section.text)]
    if not sections:
        return raw, None
    rule_text = raw.rule or sections[0].name or "Unnamed"
    name = split_spelling(rule_text).name
    # Case and punctuation are ignored, B3_S23 stands for B3/S23, and a nameless section matches.
    matching_names = {folded_name(name), folded_name(name.replace("/", "_")), ""}
    matches = (section for section in sections if folded_name(section.name) in matching_names)
    section = next(matches, None)
    if section is None:
        warn(
            f"line {sections[0].line}: the section @RULE {sections[0].name} is not used, "
            f"since the pattern names the rule {name}."
        )
        return raw, None
    with errors_at(f"its section @RULE {section.name}".strip()):
        definition = parse_rule_file(section.text, name, name, section.line)
    return replace(raw, rule=rule_text), Rule(replace(definition, embedded=True))


def _only_sets_appearance(section: str) -> bool:
    headings = set(_ANY_HEADING.findall(section.upper())) - {"RULE"}
    return bool(headings) and headings <= _APPEARANCE_HEADINGS


def rule_section(rule: Rule | None) -> bytes:
    """The `@RULE` section to save with a pattern, which is empty unless the rule came from one.

    The name alone of such a rule would lead to another rule, or to none.
    """
    definition = base_definition(rule) if rule else None
    if isinstance(definition, RuleFile) and definition.embedded:
        return with_headings(definition).encode()
    return b""


def check_scripts(source: Source, raw: RawPattern) -> None:
    """Warn of a LifeViewer script that would add cells, or raise if the file has no other cells."""
    text = source.text
    if "[[" not in text:
        return
    for script in _SCRIPT.finditer(text):
        commands = _QUOTED.sub("", script[1].upper())
        if command := _ADDS_CELLS.search(commands):
            line = text.count("\n", 0, script.start()) + 1
            cause = f"line {line}: a LifeViewer script adds cells with {command[0]}"
            fix = "Scripts are not run here; open the file in LifeViewer and copy the pattern."
            if not raw.cells.population:
                raise CellautoError(f"{cause}, and the file has no others. {fix}")
            warn(f"{cause}, and those are left out. {fix}")
            return
