"""What identifies a checkpoint's run, in each format of the file.

A stored run is a mapping whose `experiment` is a digest. Each upgrade checks that digest in its own
format's way, and gives the run the next format's digest only if it matched.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._core.rule import is_stochastic
from cellauto._patterns.fingerprints import fingerprint
from cellauto._patterns.packing import Packed, pack_cells, pack_rule_with_comments, unpack_pattern
from cellauto._support.stored_format import StoredFormat

_ANOTHER_EXPERIMENT: Packed = {"experiment": None}


@dataclass(frozen=True)
class RunIdentity:
    """All that decides a run's cells. The engine, threads and outputs may change between runs."""

    seeds: Sequence[Pattern]
    generations: int
    random_seeds: Sequence[int]

    @cached_property
    def digest(self) -> str:
        """The digest in the newest format."""
        worlds = [
            (seed, random_seed if is_stochastic(seed._running_rule) else None)
            for seed, random_seed in zip(self.seeds, self.random_seeds, strict=True)
        ]
        return fingerprint([worlds, self.generations])


def _old_digest(identity: RunIdentity, arrays: Iterable[Array] = ()) -> str:
    """The digest in format 2 or, with the arrays of the first seed's store, in format 1."""
    first = identity.seeds[0]
    rules = [seed._running_rule for seed in identity.seeds]
    packed_rules = [pack_rule_with_comments(rule) for rule in rules]
    facts = [packed_rules, str(first.grid), first.generation, identity.generations]
    facts += [first.box, first.background]
    if any(is_stochastic(rule) for rule in rules):
        facts.append(identity.random_seeds[0])
    digest = hashlib.sha256(json.dumps(facts).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def _add_frames_and_tables(run: Packed, identity: RunIdentity) -> Packed:
    """Format 1 has only each world's latest cells."""
    first = identity.seeds[0]
    if run["experiment"] != _old_digest(identity, first._plane.store.arrays()):
        return _ANOTHER_EXPERIMENT
    return {
        "experiment": _old_digest(identity),
        "seed": pack_cells(first),
        "latest": [[cells] for cells in run["worlds"]],
        "frames": [[] for _ in run["worlds"]],
        "tables": {},
    }


def _keep_first_world(run: Packed, identity: RunIdentity) -> Packed:
    """Format 2 knows only the first world's seed, so any other world is run again.

    So are the tables then, since each of their rows covers every world.
    """
    first, *others = identity.seeds
    if run["experiment"] != _old_digest(identity) or unpack_pattern(run["seed"]) != first:
        return _ANOTHER_EXPERIMENT
    return {
        "experiment": identity.digest,
        "latest": [run["latest"][0], *([] for _ in others)],
        "frames": [run["frames"][0], *([] for _ in others)],
        "tables": {} if others else run["tables"],
    }


CHECKPOINT_FORMAT = StoredFormat("this checkpoint", _add_frames_and_tables, _keep_first_world)
