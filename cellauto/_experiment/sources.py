"""Finding what to run: an experiment file, a shipped example, a soup or a pattern."""

from pathlib import Path

from cellauto._errors import CellautoError
from cellauto._experiment.document import Document
from cellauto._files import is_file, no_such_file, shipped


def examples() -> list[Path]:
    return sorted(path for path in shipped("examples").iterdir() if path.suffix in (".yaml", ".py"))


def experiment_file(source: Path) -> Path:
    """The file itself or, failing that, the shipped example of that name."""
    if is_file(source):
        return source
    if source.parent in (Path(), Path("examples")):
        if is_file(example := shipped("examples") / source.name):
            return example
        names = [path.name for path in examples()]
        raise no_such_file(source, names)
    raise no_such_file(source)


def is_experiment(source: str) -> bool:
    return source.lower().endswith((".yaml", ".yml"))


def open_source(source: str) -> tuple[Document, Path]:
    """An experiment for an experiment file, `soup` or a pattern, and the folder of its inputs."""
    if is_experiment(source):
        path = experiment_file(Path(source))
        return Document.read(path), path.parent
    if source.lower().endswith(".py"):
        raise CellautoError(f"{source} is a Python script. Run it with `python`.")
    return Document({"seed": source}), Path()
