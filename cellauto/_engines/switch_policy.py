"""When `auto` tries HashLife, and when it gives up on it. It has no clock, and remembers one run.

All costs are work that was counted, in seconds of a nominal machine, so a busy machine changes no
decision. Nothing short of trying tells whether HashLife will pay. So it may lose a share of what
`simd` is on course to spend, and is dropped once it has lost that and the price of a hand-over.
"""

from dataclasses import dataclass

_SHARE = 0.25
_FIRST_LEAPS = 64  # a trial's first leap is this part of what is left, and each later one doubles


@dataclass
class EngineSwitchPolicy:
    pace: float | None = None  # simd's work for one generation, as last seen or estimated
    on_simd: float = 0  # all the work done there
    wasted: float = 0  # on trials that failed
    # Since HashLife was last level with what simd would have spent:
    hash_work: float = 0
    hash_generations: float = 0
    longest_leap: int = 0

    def saw_simd(self, work: float, generations: int) -> None:
        self.on_simd += work
        if generations and (generations >= _FIRST_LEAPS or work > 0.01):
            self.pace = work / generations

    def saw_hashlife(self, work: float, generations: int) -> None:
        self.hash_work += work
        self.hash_generations += min(generations, 2**900)
        self.longest_leap = max(self.longest_leap, 2 * generations)
        if self._loss() < 0:
            self.hash_work = self.hash_generations = 0

    def wants_hashlife(self, left: int, hand_over: float) -> bool:
        return left >= _FIRST_LEAPS and self._allowance(left) > max(2 * hand_over, self.wasted)

    def wants_simd(self, left: int, hand_over: float) -> bool:
        """The leap under way is given credit, as if it were about to land."""
        pending = (self.pace or 0) * min(self.next_leap(left), 2**900)
        return self._loss() - pending > max(self._allowance(left), 0) + hand_over

    def next_leap(self, left: int) -> int:
        first = 1 << max(left // _FIRST_LEAPS, 1).bit_length() - 1
        return min(1 << left.bit_length() - 1, self.longest_leap or first)

    def gave_up(self, cost: float) -> None:
        """A trial has ended, or could not begin."""
        self.wasted += max(self._loss(), 0) + cost
        self.hash_work = self.hash_generations = self.longest_leap = 0
        self.pace = None

    def _loss(self) -> float:
        return self.hash_work - (self.pace or 0) * self.hash_generations

    def _allowance(self, left: int) -> float:
        if self.pace is None:
            return 0
        return _SHARE * (self.on_simd + self.pace * min(left, 2**900)) - self.wasted
