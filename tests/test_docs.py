"""The manual's code runs and prints what it shows, its links work, and its tables are current.

A Python block shows a result as a comment after a `print` call, and a console block shows a
command's output below it. There, `...` stands for any text in a line or, as a line of its own, for
any lines. Blank lines and the widths of columns do not count.
"""

import io
import json
import re
import shlex
import sys
import tokenize
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from support import GOLLY, ROOT, cli

from cellauto._jobs.schema import schema
from cellauto._support import limits

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = json.loads((ROOT / "docs" / "experiment.schema.json").read_text())
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def plain_lines(text):
    """The lines that are not blank, with each run of spaces or of a table's rule cut to one."""
    lines = (re.sub("─+", "─", " ".join(line.split())) for line in text.splitlines())
    return [line for line in lines if line]


def assert_shown(shown, printed, source):
    pattern = ""
    for line in plain_lines(shown):
        if line == "...":
            pattern += r"(?:.*\n)*"
        else:
            pattern += ".*".join(map(re.escape, line.split("..."))) + r"\n"
    lines = "".join(f"{line}\n" for line in plain_lines(printed))
    assert re.fullmatch(pattern, lines), f"{source}\nshows:\n{shown}\nbut prints:\n{printed}"


def run_python(code, names):
    """Run a block among the `names` that earlier blocks left, and check its `print` comments."""
    printed = defaultdict(io.StringIO)  # by line number

    def record(*values, **options):
        print(*values, **options, file=printed[sys._getframe(1).f_lineno])

    names["print"] = record
    exec(compile(code, "<manual>", "exec"), names)
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT and token.line.lstrip().startswith("print("):
            one_line = printed[token.start[0]].getvalue().replace("\n", " ")
            assert_shown(token.string.removeprefix("#"), one_line, token.line.strip())


def run_command(command, shown=""):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "cellauto", f"{command}: only an `sh` block may hold other programs"
    result = cli(*arguments)
    assert result.exit_code == 0, f"{command}: {result.stderr}"
    if shown.strip():
        assert_shown(shown, result.stdout, command)


def run_block(language, text, names):
    if language == "python":
        run_python(text, names)
    elif language == "console":
        for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = entry.partition("\n")
            run_command(command, shown)
    elif language == "yaml" and re.search("^seed:", text, re.MULTILINE):
        Path("block.yaml").write_text(text)
        smaller_study = " --set repeats=2 --grid 24" if "\nvary:" in text else ""
        run_command(f"cellauto run block.yaml{smaller_study}")


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if {"console", "python", "yaml"} & {b[0] for b in blocks(p)}],
    ids=lambda p: p.name,
)
def test_blocks_run_and_print_what_they_show(page, here):
    names = {}
    for language, text in blocks(page):
        if "golly:" in text and GOLLY is None:
            pytest.skip("needs Golly's pattern collection (apt install golly)")
        run_block(language, text, names)


@pytest.mark.parametrize(
    ("language", "template", "right", "wrong"),
    [
        ("python", "print(116)  # {}", "116", "11"),
        ("python", "print(1 / 3, '#')  # {}", "0.33... #", "0.34... #"),
        ("python", "for n in 1, 2:\n    print(n)  # {}", "1 2", "1"),
        ("python", "if {}:\n    print(1)  # 1", "True", "False"),
        ("console", "$ cellauto run block -n 0\n...\npopulation {}\n...", "4", "5"),
        ("console", "$ cellauto run block -n 0\nrule B3/S23\n{}", "...", ""),
        ("console", "$ cellauto run block -n 0\nrule ...\n{}\n...", "generation 0", "population 4"),
    ],
)
def test_a_wrong_value_in_a_block_is_caught(language, template, right, wrong, here):
    run_block(language, template.format(right), {})
    with pytest.raises(AssertionError, match="but prints"):
        run_block(language, template.format(wrong), {})


@pages
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_table_of_limits_is_current():
    text = (ROOT / "docs" / "safety.md").read_text().lower()
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"| {limit.what.rstrip(',').lower()} | {limit.most:,} |" in text


def test_the_schema_is_current():
    assert schema() == SCHEMA, "run: python -m cellauto._jobs.schema"


def test_the_schema_takes_the_examples_and_refuses_a_misspelling():
    jsonschema = pytest.importorskip("jsonschema", reason="needs the test extra")
    for path in (ROOT / "examples").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_bytes()), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"seed": "glider", "generatons": 5}, SCHEMA)
