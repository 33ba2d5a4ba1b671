"""The policy by which the `auto` engine moves a run between `simd` and HashLife.

HashLife is far faster than `simd` on regular patterns and far slower on chaotic ones, and the only
way to tell which applies is to try it. So the policy runs trials, and limits what they can waste:

1. A run on `simd` measures its pace, the cost of one generation there. That predicts the cost of
   the whole run on `simd`.
2. A quarter of that cost, less what earlier trials have wasted, is the allowance for a trial.
3. A trial starts if the allowance covers moving the cells to HashLife and back. It must also exceed
   all that has been wasted, so that trials which keep failing become rarer.
4. HashLife advances in leaps of a power of two generations. It starts with a short leap and doubles
   it each time. Its loss is what it has cost, less what `simd` would have cost for the same
   generations. When it gets ahead the loss restarts from zero, so that early gains cannot hide a
   later turn to chaos.
5. The run returns to `simd` once the loss exceeds the allowance plus the cost of moving.

Every cost is counted work, in seconds of a nominal machine. The policy reads no clock, so a busy
machine changes no decision.
"""

from dataclasses import dataclass

_TRIAL_SHARE = 0.25  # of the run's predicted cost on simd
_FIRST_LEAP_DIVISOR = 64  # a trial's first leap is about the remaining generations over this
_SHORTEST_TRIAL = 64  # generations
# A stretch on simd sets the pace only if it has this many generations, or more than this much work.
_PACE_GENERATIONS = 64
_PACE_SECONDS = 0.01
_MOST_GENERATIONS = 2**900  # larger counts are clamped, so that they convert to floats


@dataclass
class EngineSwitchPolicy:
    """The costs of one run so far, and the decisions that follow from them.

    In its methods, `remaining` is the number of generations still to run, and `switch_cost` is the
    cost of moving the cells from one engine to the other.
    """

    pace: float | None = None  # the cost of a generation on simd, as last measured or estimated
    simd_work: float = 0  # all the work done on simd
    wasted: float = 0  # the cost of the trials that failed
    hash_work: float = 0  # HashLife's work since it was last ahead of simd
    hash_generations: float = 0  # the generations that it has run for that work
    leap_limit: int = 0  # twice the longest leap of this trial, or 0 before the first

    def record_simd(self, work: float, generations: int) -> None:
        """Count a stretch on `simd`, and update the pace if the stretch was long enough."""
        self.simd_work += work
        if generations and (generations >= _PACE_GENERATIONS or work > _PACE_SECONDS):
            self.pace = work / generations

    def record_hashlife(self, work: float, generations: int) -> None:
        """Count a stretch on HashLife. `generations` is 0 while a leap is unfinished."""
        self.hash_work += work
        self.hash_generations += min(generations, _MOST_GENERATIONS)
        self.leap_limit = max(self.leap_limit, 2 * generations)
        if self._loss() < 0:
            self.hash_work = 0
            self.hash_generations = 0

    def record_failed_trial(self, cost: float) -> None:
        """Count a trial that was abandoned or could not start. It wasted its loss and `cost`."""
        self.wasted += max(self._loss(), 0) + cost
        self.hash_work = 0
        self.hash_generations = 0
        self.leap_limit = 0
        self.pace = None

    def wants_hashlife(self, remaining: int, switch_cost: float) -> bool:
        """Whether a run on `simd` should start a trial of HashLife."""
        if remaining < _SHORTEST_TRIAL:
            return False
        return self._allowance(remaining) > max(2 * switch_cost, self.wasted)

    def wants_simd(self, remaining: int, switch_cost: float) -> bool:
        """Whether a run on HashLife should return to `simd`.

        The leap in progress is credited as if it were about to finish.
        """
        credit = (self.pace or 0) * min(self.next_leap(remaining), _MOST_GENERATIONS)
        return self._loss() - credit > max(self._allowance(remaining), 0) + switch_cost

    def next_leap(self, remaining: int) -> int:
        """How many generations HashLife should attempt next."""
        first_leap = _floor_power_of_two(max(remaining // _FIRST_LEAP_DIVISOR, 1))
        return min(_floor_power_of_two(remaining), self.leap_limit or first_leap)

    def _loss(self) -> float:
        """How much more HashLife has cost than `simd` would have."""
        return self.hash_work - (self.pace or 0) * self.hash_generations

    def _allowance(self, remaining: int) -> float:
        """How much a trial may lose. It is nothing until the pace is known."""
        if self.pace is None:
            return 0
        whole_run = self.simd_work + self.pace * min(remaining, _MOST_GENERATIONS)
        return _TRIAL_SHARE * whole_run - self.wasted


def _floor_power_of_two(number: int) -> int:
    return 1 << (number.bit_length() - 1)
