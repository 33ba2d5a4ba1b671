"""The manual's commands and code run, its links lead somewhere, and its tables are current."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from support import GOLLY, ROOT, cli

from cellauto._jobs.schema import schema
from cellauto._support import limits

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = json.loads((ROOT / "docs" / "experiment.schema.json").read_text())
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if {"console", "python", "yaml"} & {b[0] for b in blocks(p)}],
    ids=lambda p: p.name,
)
def test_blocks_run(page, here):
    names = {}
    for language, text in blocks(page):
        if "golly:" in text and GOLLY is None:
            pytest.skip("needs Golly's pattern collection (apt install golly)")
        commands = (
            re.findall(r"^\$ cellauto (.*)", text, re.MULTILINE) if language == "console" else []
        )
        if language == "yaml" and re.search("^seed:", text, re.MULTILINE):
            Path("block.yaml").write_text(text)
            commands = ["run block.yaml" + " --set repeats=2 --grid 24" * ("\nvary:" in text)]
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        for command in commands:
            result = cli(*shlex.split(command, comments=True))
            assert result.exit_code == 0, f"{command}: {result.stderr}"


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
