"""The engine, cores and memory that a run may use. None of them changes its result."""

from __future__ import annotations

from dataclasses import dataclass, replace

from cellauto._core.grid import Grid
from cellauto._core.rule import Rule
from cellauto._core.world import Engine, Job, find_objection
from cellauto._engines.memory import parse_memory
from cellauto._support.errors import CellautoError, whole_number
from cellauto._support.limits import DEFAULT_MEMORY
from cellauto._support.registry import ENGINES
from cellauto._support.threads import usable_cores


@dataclass(frozen=True, slots=True)
class Resources:
    """The user's choice of engine, thread count and memory cap.

    They are kept as given, with `threads=None` for every core, so that a copy on another machine
    uses that machine's cores.
    """

    engine: str = "auto"
    threads: int | None = None
    memory: int | str = DEFAULT_MEMORY

    def job(self, rule: Rule, grid: Grid | None, random_seed: int = 0) -> Job:
        """The job of running a rule on a grid. By default it may use every core."""
        cores = usable_cores() if self.threads is None else whole_number(self.threads, "threads", 1)
        return Job(rule.form, grid, cores, parse_memory(self.memory), random_seed)

    def engine_for(self, rule: Rule, job: Job) -> Engine:
        """The chosen engine. If it cannot run the job, the error lists the engines that can."""
        engine: Engine = ENGINES.get(self.engine)
        if reason := find_objection(engine, job):
            able = [name for name, other in ENGINES.items() if not find_objection(other, job)]
            raise CellautoError(
                f"{self.engine} cannot run {rule}: {reason}. Choose one of: {', '.join(able)}."
            )
        return engine

    def with_fallback_engine(self, rule: Rule, grid: Grid | None) -> Resources:
        """These resources, with the engine changed to `auto` if it cannot run this rule and grid.

        This is for runs that the user did not ask for, such as those that classify a rule.
        """
        objection = find_objection(ENGINES.get(self.engine), self.job(rule, grid))
        return replace(self, engine="auto") if objection else self
