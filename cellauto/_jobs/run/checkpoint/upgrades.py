"""Opening checkpoints in formats 1 and 2."""

import hashlib
import json
from collections.abc import Sequence

from cellauto._core.pattern import Pattern
from cellauto._core.rule import is_stochastic
from cellauto._patterns.packing import Packed, pack_rule_with_comments, unpack_pattern


def upgraded_run(
    stored: Packed, seeds: Sequence[Pattern], generations: int, random_seed: int
) -> Packed | None:
    """An old file's cells and tables, or None if they are another experiment's.

    These formats know only the first world's seed, so any other world is run again. So are the
    tables then, since each row covers every world.
    """
    first = seeds[0]
    rules = [pack_rule_with_comments(seed._running_rule) for seed in seeds]
    facts = [rules, str(first.grid), first.generation, generations, first.box, first.background]
    if any(is_stochastic(seed._running_rule) for seed in seeds):
        facts.append(random_seed)
    digest = hashlib.sha256(json.dumps(facts).encode())
    run: Packed
    if "worlds" in stored:  # format 1 has only the latest cells, and hashes its seed's arrays
        for array in first._plane.store.arrays():
            digest.update(array.tobytes())
        run = {"latest": [stored["worlds"][:1]], "frames": [[]], "tables": {}}
        is_ours = stored["experiment"] == digest.hexdigest()
    else:
        run = stored["run"]
        is_ours = run["experiment"] == digest.hexdigest() and unpack_pattern(run["seed"]) == first
    if not is_ours:
        return None
    others: list[list[Packed]] = [[] for _ in seeds[1:]]
    return {
        "latest": [run["latest"][0], *others],
        "frames": [run["frames"][0], *others],
        "tables": {} if others else run["tables"],
    }
