"""Deciding when a run should leave NumPy for compiled code.

NumPy starts at once but steps slowly. Compiled code steps fast, but must first be loaded, which
takes milliseconds if it is in the cache and seconds if it is not. So a run switches once its work
in NumPy, past and planned, exceeds a break-even time:

- To load a cached kernel, or to generate a rule's inner loop, the work must exceed the time that
  this takes.
- Compiling a kernel serves every later run too, so `_WORTH_COMPILING` seconds of work are enough.
- Earlier work counts, so that many short runs add up. For a rule's inner loop, that is this
  process's work under the rule. For a kernel, it is all the work that this process has done in
  NumPy for want of the kernel. Until the kernel is cached, earlier processes' work counts too.

Work is estimated from counts of cells rather than timed, in seconds of a nominal machine. Processes
pass it on through the cache folder, where the file `missed.<kernel>` grows by one byte for each
hundredth of a second of work that was done without that kernel.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cellauto._core.forms import Form
from cellauto._engines.native.code_cache import cache_folders, seconds_to_read
from cellauto._engines.native.host import can_run_kernels
from cellauto._engines.native.jit import SECONDS_TO_COMPILE, Kernel

# Starting any compiled world takes this long, so a shorter run is not even counted.
_NEGLIGIBLE_SECONDS = 1.5e-3
_WORTH_COMPILING = 0.3  # seconds
_WORTH_SAVING = 0.02  # seconds; work goes to disk in pieces larger than this
_FILE_BYTES_PER_SECOND = 100
_RULES_REMEMBERED = 64


class CodeNeeded(NamedTuple):
    """The compiled code that a world would use."""

    kernels: Sequence[Kernel[...]]
    loop_seconds: float  # the time to get its rule's inner loop, or 0 if it uses none


class CompileRequest:
    """One world's standing request to compile, which it presents to the budget at each step.

    `find_code` is called once at most, and never for a negligible run, since it takes time too.
    """

    def __init__(self, form: Form, find_code: Callable[[], CodeNeeded]) -> None:
        self.form = form
        self.break_even: float | None = None  # the budget sets this when it is first needed
        self._code: CodeNeeded | Callable[[], CodeNeeded] = find_code

    @property
    def code(self) -> CodeNeeded:
        """The result of `find_code`. The function is then dropped, with any cells that it holds."""
        if not isinstance(self._code, CodeNeeded):
            self._code = self._code()
        return self._code


class CompileBudget:
    """The record of work done in NumPy, and the decisions to compile that follow from it."""

    def __init__(self) -> None:
        self._by_rule: OrderedDict[Form, float] = OrderedDict()  # least recently used first
        self._by_kernel: defaultdict[str, float] = defaultdict(float)  # work done without it
        self._saved: defaultdict[str, float] = defaultdict(float)  # how much of that is on disk

    def should_compile(self, request: CompileRequest, seconds: float) -> bool:
        """Whether a world should switch, if its whole run would take `seconds` in NumPy."""
        if seconds <= _NEGLIGIBLE_SECONDS:
            return False
        if request.break_even is None:
            # It is fixed now, or the world's own work would count twice: here and in `seconds`.
            request.break_even = self._break_even(request)
        return seconds > request.break_even and can_run_kernels()

    def should_compile_batch(self, kernel: Kernel[...], seconds: float) -> bool:
        """Whether a batch should use a kernel, if it would take `seconds` in NumPy."""
        return seconds >= self._kernel_break_even(kernel) and can_run_kernels()

    def record(self, request: CompileRequest, seconds: float, run_so_far: float) -> None:
        """Count `seconds` of a world's work in NumPy, which bring its total to `run_so_far`."""
        if run_so_far <= _NEGLIGIBLE_SECONDS:
            return
        self._add_to_rule(request.form, seconds)
        for kernel in request.code.kernels:
            self._add_to_kernel(kernel, seconds)

    def _break_even(self, request: CompileRequest) -> float:
        """How much work in NumPy would repay getting all of a world's code."""
        kernels, loop_seconds = request.code
        rule_work = self._add_to_rule(request.form, 0)  # adding 0 just reads the total
        loop_break_even = max(loop_seconds - rule_work, 0)
        return loop_break_even + max(self._kernel_break_even(kernel) for kernel in kernels)

    def _kernel_break_even(self, kernel: Kernel[...]) -> float:
        """How much more work in NumPy would repay loading or compiling a kernel."""
        process_work = self._by_kernel[kernel.name]
        load_seconds = kernel.seconds_to_load()
        if load_seconds < SECONDS_TO_COMPILE:  # it is loaded already, or in the cache
            return max(load_seconds - process_work, 0)
        total_work = max(process_work, _read_missed(kernel.name))  # the disk may be read-only
        return max(seconds_to_read() - process_work, _WORTH_COMPILING - total_work, 0)

    def _add_to_rule(self, form: Form, seconds: float) -> float:
        """Add to a rule's work, mark the rule as recently used, and return its total."""
        total = self._by_rule.pop(form, 0) + seconds
        self._by_rule[form] = total
        if len(self._by_rule) > _RULES_REMEMBERED:
            self._by_rule.popitem(last=False)
        return total

    def _add_to_kernel(self, kernel: Kernel[...], seconds: float) -> None:
        name = kernel.name
        self._by_kernel[name] += seconds
        unsaved = self._by_kernel[name] - self._saved[name]
        if unsaved > _WORTH_SAVING:
            self._saved[name] = self._by_kernel[name]
            if kernel.seconds_to_load() == SECONDS_TO_COMPILE:  # it is not in the cache
                _append_missed(name, unsaved)


BUDGET = CompileBudget()  # shared by the whole process


def _append_missed(kernel_name: str, seconds: float) -> None:
    """Add to the work on disk. Appending lets several processes do so at once without a lock."""
    for folder in cache_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / f"missed.{kernel_name}").open("ab") as file:
                file.write(b"." * round(_FILE_BYTES_PER_SECOND * seconds))
            return


def _read_missed(kernel_name: str) -> float:
    """The work that all processes have done in NumPy because a kernel was not in the cache."""
    for folder in cache_folders():
        with suppress(OSError):
            return (folder / f"missed.{kernel_name}").stat().st_size / _FILE_BYTES_PER_SECOND
    return 0
