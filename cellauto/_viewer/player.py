"""Play and pause: turning the time that passes into generations for the timeline to run.

The `Timeline` has a target generation, and runs the worlds towards it. The viewer calls `tick` once
for each frame that it draws, and that moves the target on by a jump of some generations.

At a fixed speed, a step is one generation, and a jump covers the steps that have come due. With the
speed None, a few steps come due each second, and each jump is twice as long as the one before.
"""

from time import monotonic

from cellauto._viewer.timeline import Timeline

_MAX_TICK_SECONDS = 0.25  # a page that was away does not make up the time that it missed
_DOUBLINGS_A_SECOND = 5
_LARGEST_EXACT_JUMP = 16  # generations; a longer jump is rounded down to a power of two
_LAST_GENERATION = 10**250


class Player:
    """Moves a timeline's target on at a chosen speed, and waits whenever the worlds lag."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.playing = False
        self.speed: float | None = 30  # generations a second; None doubles each jump
        self._last_tick = monotonic()
        self._step_fraction = 0.0  # left over from the last tick
        self._next_doubled_jump = 1

    def play(self, speed: float | None) -> None:
        """Start playing at that speed."""
        self.playing = True
        self.speed = speed
        self._last_tick = monotonic()
        self._step_fraction = 0.0
        self._next_doubled_jump = 1

    def stop(self) -> None:
        """Pause, and drop any generations that are still to be run."""
        self.playing = False
        self._timeline.go_to(self._timeline.generation)

    def tick(self) -> None:
        """Move the target on by what has come due since the last tick."""
        now = monotonic()
        elapsed = min(now - self._last_tick, _MAX_TICK_SECONDS)
        self._last_tick = now
        if not self.playing or self._timeline.busy:
            return
        steps_a_second = _DOUBLINGS_A_SECOND if self.speed is None else self.speed
        steps, self._step_fraction = divmod(self._step_fraction + elapsed * steps_a_second, 1)
        jump = self._take_jump(int(steps))
        self._timeline.go_to(min(self._timeline.target + jump, _LAST_GENERATION))

    def _take_jump(self, steps: int) -> int:
        """The generations to run now that this many steps are due."""
        if steps and self.speed is None:
            jump = self._next_doubled_jump
            self._next_doubled_jump *= 2
            return jump
        if steps > _LARGEST_EXACT_JUMP:
            # Round down to a power of two, since HashLife does best with one size of jump.
            return 1 << (steps.bit_length() - 1)
        return steps
