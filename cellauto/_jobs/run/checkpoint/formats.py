"""Telling whether a checkpoint belongs to this run, and upgrading one from an older file format.

A stored run is a mapping whose `experiment` is a digest of the run's settings. Each format of the
file computes that digest differently. So an upgrade first computes the present run's digest in the
old way. If that matches the stored one, it converts the run and gives it the next format's digest.
Otherwise it returns a run that matches nothing, which the reader then refuses.

A stored run also has `latest` and `frames`, which list some saved generations for each world, and
`tables`, which holds the rows measured so far.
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
    # Stored files were hashed from exactly this list, so it must not change.
    facts = [packed_rules, str(first.grid), first.generation, identity.generations]
    facts += [first.box, first.background]
    if any(is_stochastic(rule) for rule in rules):
        facts.append(identity.random_seeds[0])
    digest = hashlib.sha256(json.dumps(facts).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def _add_frames_and_tables(run: Packed, identity: RunIdentity) -> Packed:
    """Upgrade format 1, which has only each world's latest cells, to format 2."""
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
    """Upgrade format 2 to format 3.

    Format 2 stores only the first world's seed, so the other worlds cannot be checked and are
    dropped. If there are any, the tables are dropped too, since each row covers every world.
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
