"""Leaps any distance through regular patterns, for range-1 rules on the infinite plane."""

from cellauto._core.choice import Choice, is_deterministic
from cellauto._core.forms import Tally, Tree
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World
from cellauto._engines.native.host import require_kernels

forms = Tally, Tree, Choice  # a Choice is listed only so that `objection` can say why it is refused


def objection(job: Job) -> str | None:
    """Why HashLife cannot run a job, or None if it can."""
    if not is_deterministic(job.form):
        return "it remembers each square's future, and under chance that is not certain"
    if isinstance(job.form, Choice):
        return "it remembers each square's future, which here depends on its time and place"
    if max(job.form.reach) > 1:
        return "it takes only rules of range 1"
    return None if job.on_plane else "it runs only on the infinite plane"


def start(job: Job, seed: Pattern) -> World:
    """Make a world that holds the seed."""
    from cellauto._engines.hashlife.world import HashLifeWorld

    require_kernels()
    return HashLifeWorld(job, seed)


def seconds_to_load() -> float:
    """About how long the first start will take to load or compile the kernels."""
    from cellauto._engines.hashlife.leap_kernel import leap

    return 2 * leap.seconds_to_load()  # the smaller kernels together take about as long again
