"""What rides in a pattern file beside its cells: rules of its own, and LifeViewer scripts."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from cellauto._core.raw import RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.formats.sniffing import RLE_HEADER, text_format
from cellauto._rules.families.rule_files import RuleFile, parse_rule_file, with_headings
from cellauto._rules.parameters import base_definition
from cellauto._rules.spelling import split_spelling
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, warn
from cellauto._support.registry import folded_name

_RULE_HEADING = re.compile(r"(?im)^[ \t]*@RULE\b[ \t]*(\S*)")
_SCRIPT = re.compile(r"\[\[([^\[\]]*)")
_ADDS_CELLS = re.compile(r"\b(?:PASTE|RANDOMI[SZ]E)\b")


class Section(NamedTuple):
    """A `@RULE` section."""

    name: str
    text: str
    line: int


def split_off_rules(source: Source) -> tuple[Source, list[Section]]:
    """The file without its `@RULE` sections, and those. Every line keeps its number."""
    text = source.text
    if "@" not in text or not (heading := _RULE_HEADING.search(text)):
        return source, []
    start, end = heading.start(), len(text)
    if not RLE_HEADER.search(text, 0, start) and (header := RLE_HEADER.search(text, start)):
        extension = text.rfind("\n#CXRLE", start, header.start()) + 1
        end = extension or header.start()  # the rule comes first
    rest = Source((text[:start] + "\n" * text.count("\n", start, end) + text[end:]).encode())
    if not rest.text.strip():
        raise CellautoError("this is a rule file, with no cells. Give it as the rule instead.")
    if text_format(rest) is None:
        return source, []
    limits.RULE_FILE_BYTES.check(end - start)
    sections, line = [], text.count("\n", 0, start) + 1
    starts = [found.start() for found in _RULE_HEADING.finditer(text, start, end)]
    for first, last in pairwise([*starts, end]):
        name = _RULE_HEADING.findall(text, first, last)[0]
        sections.append(Section(name, text[first:last].rstrip() + "\n", line))
        line += text.count("\n", first, last)
    return rest, sections


def own_rule(raw: RawPattern, sections: list[Section]) -> tuple[RawPattern, Rule | None]:
    """The rule of the section that the pattern names, or of the first if it names no rule."""
    sections = [each for each in sections if not _only_colours(each.text)]
    if not sections:
        return raw, None
    name = split_spelling(text := raw.rule or sections[0].name or "Unnamed").name
    wanted = {folded_name(name), folded_name(name.replace("/", "_")), ""}
    section = next((section for section in sections if folded_name(section.name) in wanted), None)
    if section is None:
        warn(
            f"line {sections[0].line}: the section @RULE {sections[0].name} is not used, "
            f"since the pattern names the rule {name}."
        )
        return raw, None
    with errors_at(f"its section @RULE {section.name}".strip()):
        definition = parse_rule_file(section.text, name, name, section.line)
    return replace(raw, rule=text), Rule(replace(definition, embedded=True))


def _only_colours(section: str) -> bool:
    headings = set(re.findall(r"(?m)^\s*@([A-Z]+)", section.upper())) - {"RULE"}
    return bool(headings) and headings <= {"COLORS", "COLOURS", "ICONS", "NAMES"}


def rule_section(rule: Rule | None) -> bytes:
    """What to add to a pattern file whose rule's name would lead elsewhere, or nowhere."""
    if rule and isinstance(own := base_definition(rule), RuleFile) and own.embedded:
        return with_headings(own).encode()
    return b""


def check_scripts(source: Source, raw: RawPattern) -> None:
    """Scripts are not run, so one that adds cells must not pass in silence."""
    text = source.text
    for script in _SCRIPT.finditer(text) if "[[" in text else ():
        if command := _ADDS_CELLS.search(re.sub(r'"[^"]*"', "", script[1].upper())):
            line = text.count("\n", 0, script.start()) + 1
            cause = f"line {line}: a LifeViewer script adds cells with {command[0]}"
            fix = "Scripts are not run here; open the file in LifeViewer and copy the pattern."
            if not raw.cells.population:
                raise CellautoError(f"{cause}, and the file has no others. {fix}")
            warn(f"{cause}, and those are left out. {fix}")
            return
