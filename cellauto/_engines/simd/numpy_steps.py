"""Steppers that need no compiler, for jobs that end before one would have loaded."""

from functools import partial

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, block_table, look_up
from cellauto._engines.byte_grid import StepContext, Stepper, interior
from cellauto._engines.choosing import choosing
from cellauto._engines.convolution import step_by_indexing
from cellauto._engines.native.circuits import Circuit, Row, circuit_for

_MOST_SLICES = 150  # past this many neighbours an FFT is quicker


def numpy_stepper(form: Form, tiny: bool = False) -> Stepper:
    """For `tiny` arrays the number of NumPy calls matters, rather than the work in each."""
    if isinstance(form, Choice):
        return choosing(form, partial(numpy_stepper, tiny=tiny))
    if not tiny and (table := block_table(form)) is not None and form.reach == (1, 1):
        return partial(_step_as_bits, circuit_for(table.tobytes(), thorough=False))
    if not isinstance(form, Tally):
        return partial(step_by_indexing, form)
    if np.count_nonzero(form.weights) > _MOST_SLICES or form.states * len(form.columns) > 2**22:
        return SpectralStepper(form)
    return _SliceStepper(form)


def numpy_seconds(form: Form, cells: int) -> float:
    """The nominal cost of one step."""
    if isinstance(form, Choice):
        return 1e-4 + 4e-8 * cells + sum(numpy_seconds(f, cells) for f in form.forms if f)
    if block_table(form) is not None:
        return 5e-5 + 6e-10 * cells
    passes = (
        min(int(np.count_nonzero(form.weights)), _MOST_SLICES) if isinstance(form, Tally) else 60
    )
    return passes * (3e-6 + 3e-10 * cells)


def _step_as_bits(circuit: Circuit, cells: Cells, out: Cells, setting: StepContext) -> None:
    """Pack 64 cells a word and run the circuit on whole arrays. Rows leak only into halos."""
    height, width = cells.shape
    stride = -(-width // 64)
    packed = np.zeros((height + 2, 8 * stride), np.uint8)
    packed[1:-1, : -(-width // 8)] = np.packbits(cells, axis=1, bitorder="little")
    words = packed.view("<u8").reshape(-1)
    before, middle, after = (words[stride + i :][: height * stride] for i in (-1, 0, 1))
    rows = Row.of(middle << 1 | before >> 63, middle, middle >> 1 | after << 63)
    above, row, below = (
        Row(*(signal[i * stride :][: (height - 2) * stride] for signal in rows)) for i in range(3)
    )
    result = circuit.apply(above, row, below).view(np.uint8).reshape(height - 2, -1)
    out[1:-1] = np.unpackbits(result, axis=1, count=width, bitorder="little")


class _SliceStepper:
    """In a flattened array every neighbour is at a fixed distance, so each term is one slice."""

    def __init__(self, form: Tally) -> None:
        self._form = form
        # Sums start from own state * row length - lowest, which makes them indices into the table.
        self._table = form.table[:, form.columns].ravel()
        self._type = np.min_scalar_type(len(self._table))
        self._values = None if form.values.tolist() == [0, 1] else form.values.astype(self._type)
        self._terms = [
            (x, y, form.weights[y, x].astype(self._type))
            for y, x in np.argwhere(form.weights).tolist()
        ]

    def __call__(self, cells: Cells, out: Cells, setting: StepContext) -> None:
        form, width, flat = self._form, cells.shape[1], cells.reshape(-1)
        margin = form.reach[1] * width + form.reach[0]
        count = len(flat) - 2 * margin
        values = flat if self._values is None else self._values.take(flat)
        index = flat[margin : margin + count] * self._type.type(len(form.columns))
        if form.lowest:
            index += self._type.type(-form.lowest)
        for x, y, weight in self._terms:
            term = values[y * width + x :][:count]
            index += term if weight == 1 else term * weight
        self._table.take(index, out=out.reshape(-1)[margin : margin + count], mode="clip")


class SpectralStepper:
    """Sums by FFT, keeping the kernel's spectrum. The cost hardly depends on the kernel."""

    def __init__(self, form: Tally, threads: int = 1) -> None:
        self._form, self._threads = form, threads
        self._spectrum: tuple[tuple[int, int], Array] | None = None

    def __call__(self, cells: Cells, out: Cells, setting: StepContext) -> None:
        from scipy import fft

        form, (height, width) = self._form, cells.shape
        shape = fft.next_fast_len(height, True), fft.next_fast_len(width, True)
        if self._spectrum is None or self._spectrum[0] != shape:
            self._spectrum = shape, fft.rfft2(form.weights[::-1, ::-1].astype(float), shape)
        spectrum = fft.rfft2(form.values.astype(float).take(cells), shape, workers=self._threads)
        spectrum *= self._spectrum[1]
        sums = fft.irfft2(spectrum, shape, workers=self._threads)
        sums = np.rint(sums[2 * form.reach[1] : height, 2 * form.reach[0] : width]).astype(np.int32)
        interior(out, form.reach)[:] = look_up(form, interior(cells, form.reach), sums)
