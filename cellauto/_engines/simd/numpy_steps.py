"""Steppers in plain NumPy, for runs that would end before compiled code had loaded.

A stepper is a function `step(cells, out, context)` that writes the next generation of `cells` to
`out`. It may leave anything in the halo, a border as deep as the rule's reach.

A two-state rule of range 1 runs as a circuit of logic gates on packed bits. Any other `Tally` adds
up shifted slices or, if it has very many neighbours, uses an FFT. A `Tree` is walked by indexing.
"""

from functools import partial

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, block_table, look_up
from cellauto._engines.byte_grid import StepContext, Stepper, interior
from cellauto._engines.convolution import step_by_indexing
from cellauto._engines.native.circuits import Circuit, RowSignals, circuit_for
from cellauto._engines.numpy_choice import choice_stepper
from cellauto._engines.rounding import ceil_div

_MOST_SLICES = 150  # past this many neighbours an FFT is quicker
_LARGEST_FLAT_TABLE = 2**22  # entries, with one for each state and sum
_PASSES_FOR_A_TREE = 60  # a Tree costs about as much as this many slices


def numpy_stepper(form: Form, tiny: bool = False) -> Stepper:
    """The best NumPy stepper for a form.

    For `tiny` arrays it minimises the number of NumPy calls, rather than the work in each.
    """
    if isinstance(form, Choice):
        return choice_stepper(form, partial(numpy_stepper, tiny=tiny))
    table = None if tiny else block_table(form)
    if table is not None and form.reach == (1, 1):
        return partial(_step_as_bits, circuit_for(table.tobytes(), thorough=False))
    if not isinstance(form, Tally):
        return partial(step_by_indexing, form)
    neighbour_count = np.count_nonzero(form.weights)
    flat_table_size = form.states * len(form.columns)
    if neighbour_count > _MOST_SLICES or flat_table_size > _LARGEST_FLAT_TABLE:
        return SpectralStepper(form)
    return _SliceStepper(form)


def numpy_seconds(form: Form, cells: int) -> float:
    """The estimated seconds for one step in NumPy: a fixed part, and a part for each cell."""
    if isinstance(form, Choice):
        seconds_in_forms = sum(numpy_seconds(part, cells) for part in form.forms if part)
        return 1e-4 + 4e-8 * cells + seconds_in_forms
    if block_table(form) is not None:
        return 5e-5 + 6e-10 * cells
    if isinstance(form, Tally):
        passes = min(int(np.count_nonzero(form.weights)), _MOST_SLICES)
    else:
        passes = _PASSES_FOR_A_TREE
    return passes * (3e-6 + 3e-10 * cells)


def _step_as_bits(circuit: Circuit, cells: Cells, out: Cells, context: StepContext) -> None:
    """Pack 64 cells to a word, and run the circuit on whole arrays.

    The rows are joined end to end. What leaks from one into the next falls in the halo.
    """
    height, width = cells.shape
    row_words = ceil_div(width, 64)
    packed = np.zeros((height + 2, 8 * row_words), np.uint8)
    packed[1:-1, : ceil_div(width, 8)] = np.packbits(cells, axis=1, bitorder="little")
    words = packed.view("<u8").reshape(-1)
    # For each word of cells: the word before it, itself, and the word after it. Shifting by one
    # bit, with the bit that comes in from the adjacent word, gives each cell's neighbour.
    before, middle, after = (words[row_words + i :][: height * row_words] for i in (-1, 0, 1))
    west = middle << 1 | before >> 63
    east = middle >> 1 | after << 63
    signals = RowSignals.of(west, middle, east)  # these three, and their sum in two bits

    def from_row(y: int) -> RowSignals:
        """The signals of all rows but two, from row y on. Rows 0, 1, 2 give above, own, below."""
        word_count = (height - 2) * row_words
        return RowSignals(*(signal[y * row_words :][:word_count] for signal in signals))

    result = circuit.apply(from_row(0), from_row(1), from_row(2))
    as_bytes = result.view(np.uint8).reshape(height - 2, -1)
    out[1:-1] = np.unpackbits(as_bytes, axis=1, count=width, bitorder="little")


class _SliceStepper:
    """A stepper that sums a `Tally` with one slice for each neighbour.

    In a flattened array every neighbour is at a fixed distance. Each sum starts from
    `own state * number of sums - lowest`, which makes it an index into a flattened table.
    """

    def __init__(self, form: Tally) -> None:
        self._form = form
        self._table = form.table[:, form.columns].ravel()
        self._dtype = np.min_scalar_type(len(self._table))
        states_are_values = form.values.tolist() == [0, 1]
        self._values = None if states_are_values else form.values.astype(self._dtype)
        self._terms = [
            (x, y, form.weights[y, x].astype(self._dtype))
            for y, x in np.argwhere(form.weights).tolist()
        ]

    def __call__(self, cells: Cells, out: Cells, context: StepContext) -> None:
        form = self._form
        width = cells.shape[1]
        flat = cells.reshape(-1)
        margin = form.reach[1] * width + form.reach[0]
        count = len(flat) - 2 * margin
        values = flat if self._values is None else self._values.take(flat)
        index = flat[margin : margin + count] * self._dtype.type(len(form.columns))
        if form.lowest:
            index += self._dtype.type(-form.lowest)
        for x, y, weight in self._terms:
            term = values[y * width + x :][:count]
            index += term if weight == 1 else term * weight
        self._table.take(index, out=out.reshape(-1)[margin : margin + count], mode="clip")


class SpectralStepper:
    """A stepper that sums a `Tally` by FFT, at a cost that hardly depends on the neighbourhood."""

    def __init__(self, form: Tally, threads: int = 1) -> None:
        self._form = form
        self._threads = threads
        self._cached: tuple[tuple[int, int], Array] | None = None  # a shape and the weights' FFT

    def __call__(self, cells: Cells, out: Cells, context: StepContext) -> None:
        from scipy import fft

        form = self._form
        rx, ry = form.reach
        height, width = cells.shape
        shape = fft.next_fast_len(height, real=True), fft.next_fast_len(width, real=True)
        spectrum = fft.rfft2(form.values.astype(float).take(cells), shape, workers=self._threads)
        spectrum *= self._weights_spectrum(shape)
        convolved = fft.irfft2(spectrum, shape, workers=self._threads)
        sums = np.rint(convolved[2 * ry : height, 2 * rx : width]).astype(np.int32)
        interior(out, form.reach)[:] = look_up(form, interior(cells, form.reach), sums)

    def _weights_spectrum(self, shape: tuple[int, int]) -> Array:
        """The FFT of the flipped weights, which is kept until the shape changes."""
        from scipy import fft

        if self._cached is None or self._cached[0] != shape:
            self._cached = shape, fft.rfft2(self._form.weights[::-1, ::-1].astype(float), shape)
        return self._cached[1]
