"""The source's style, as far as a program can check it."""

import ast
from collections import defaultdict

from support import ROOT

SOURCES = sorted((ROOT / "cellauto").rglob("*.py"))
COORDINATES = [{"width", "height"}, {"left", "top"}, {"right", "bottom"}, {"rows", "columns"}]


def names_in(node):
    return {ast.unparse(n) for n in ast.walk(node) if isinstance(n, ast.Name | ast.Attribute)}


def is_a_point(target):
    """Whether it is a pair such as `x, y`, `dx, dy` or `width, height`."""
    names = [ast.unparse(each).removeprefix("self.").lstrip("_") for each in target.elts]
    alike = len({name.replace("x", "y") for name in names}) == 1
    return len(names) == 2 and (alike or set(names) in COORDINATES)


def packed_assignments(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple):
            target = node.targets[0]
            if isinstance(target, ast.Tuple) and not is_a_point(target):
                assigned = {ast.unparse(each) for each in target.elts}
                later_values = set().union(*map(names_in, node.value.elts[1:]))
                if not (assigned - {ast.unparse(target.elts[-1])}) & later_values:  # no swap
                    yield node.lineno, "several assignments on one line"


def buried_walruses(tree):
    """A walrus may be the whole condition of an `if` or a `while`, and nothing else."""
    conditions = {node.test for node in ast.walk(tree) if isinstance(node, ast.If | ast.While)}
    for node in ast.walk(tree):
        if isinstance(node, ast.NamedExpr) and node not in conditions:
            yield node.lineno, "a walrus inside an expression"


def products_with_truth_values(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            is_text = isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
            is_sequence = is_text or isinstance(node.left, ast.List | ast.Tuple | ast.JoinedStr)
            is_test = isinstance(node.right, ast.Compare | ast.BoolOp)
            if is_sequence and (is_test or ast.unparse(node.right).startswith(("bool(", "not "))):
                yield node.lineno, "a product in place of an `if`"


def missing_docstrings(tree):
    """A method needs one only where no base class can have given it one."""
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    roots = [each for each in classes if not each.bases and each.name[0] != "_"]
    members = [node for scope in (tree, *roots) for node in scope.body]
    functions = [n for n in members if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    for node in (*classes, *(each for each in functions if each.name[0] != "_")):
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        if (
            not ast.get_docstring(node)
            and "overload" not in decorators
            and "setter" not in decorators
        ):
            yield node.lineno, f"{node.name} has no docstring"


def faults_in(path):
    tree = ast.parse(path.read_bytes())
    checks = packed_assignments, buried_walruses, products_with_truth_values, missing_docstrings
    faults = sorted(fault for check in checks for fault in check(tree))
    return [f"{path.relative_to(ROOT)}:{line}: {cause}" for line, cause in faults]


def test_each_line_does_one_thing_and_each_name_is_explained():
    assert [fault for path in SOURCES for fault in faults_in(path)] == []


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in SOURCES:
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and node.name[0] != "_":
                homes[node.name].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in homes.items() if paths[1:]} == {}
