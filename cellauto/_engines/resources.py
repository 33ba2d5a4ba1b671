"""The engine, cores and memory that a run may use. None of them changes its result."""

from __future__ import annotations

from dataclasses import dataclass, replace

from cellauto._core.grid import Grid
from cellauto._core.rule import Rule
from cellauto._core.world import Engine, Job, objection_of
from cellauto._engines.memory import parse_memory
from cellauto._support.errors import CellautoError, whole_number
from cellauto._support.limits import DEFAULT_MEMORY
from cellauto._support.registry import ENGINES
from cellauto._support.threads import usable_cores


@dataclass(frozen=True, slots=True)
class Resources:
    """As the user gave them, so that a copy on another machine uses that one's cores."""

    engine: str = "auto"
    threads: int | None = None
    memory: int | str = DEFAULT_MEMORY

    def job(self, rule: Rule, grid: Grid | None, random_seed: int = 0) -> Job:
        cores = usable_cores() if self.threads is None else whole_number(self.threads, "threads", 1)
        return Job(rule.form, grid, cores, parse_memory(self.memory), random_seed)

    def engine_for(self, rule: Rule, job: Job) -> Engine:
        engine: Engine = ENGINES.get(self.engine)
        if reason := objection_of(engine, job):
            able = [name for name, other in ENGINES.items() if not objection_of(other, job)]
            raise CellautoError(
                f"{self.engine} cannot run {rule}: {reason}. Choose one of: {', '.join(able)}."
            )
        return engine

    def able_to_run(self, rule: Rule, grid: Grid | None) -> Resources:
        """For a run that the user did not ask for: on `auto` if their engine cannot do it."""
        objection = objection_of(ENGINES.get(self.engine), self.job(rule, grid))
        return replace(self, engine="auto") if objection else self
