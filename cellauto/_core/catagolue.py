"""Catagolue's symmetries, and its soups: 16x16 cells from the hash of a text, and their copies."""

import hashlib
from collections.abc import Callable, Iterable

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._support.errors import CellautoError, short_repr

SIDE = 16
ROW = "1x256"  # the same bits in one row, for 1-D rules
_BITS = SIDE**2


def _mirrored(blocks: Array) -> Array:
    return blocks[..., ::-1]


def _flipped(blocks: Array) -> Array:
    return blocks[:, ::-1]


def _turned(blocks: Array) -> Array:
    return np.rot90(blocks, axes=(1, 2))


def _half_turned(blocks: Array) -> Array:
    return blocks[:, ::-1, ::-1]


def _transposed(blocks: Array) -> Array:
    return blocks.swapaxes(1, 2)


def _diagonal(half: Cells) -> Cells:
    return half | _transposed(half)


def _cornered(blocks: Cells, width: int, height: int) -> Cells:
    """At the bottom right of a larger rectangle."""
    return np.pad(blocks, ((0, 0), (height - SIDE, 0), (width - SIDE, 0)))


Copy = Callable[[Array], Array]
# The width, the height, and the ways in which all that is there so far is copied.
_LAYOUTS: dict[str, tuple[int, int, tuple[Copy, ...]]] = {
    "C1": (16, 16, ()),
    "C2_1": (31, 31, (_half_turned,)),
    "C2_2": (31, 32, (_half_turned,)),
    "C2_4": (32, 32, (_half_turned,)),
    "C4_1": (31, 31, (_turned, _half_turned)),
    "C4_4": (32, 32, (_turned, _half_turned)),
    "D2_+1": (16, 31, (_flipped,)),
    "D2_+2": (16, 32, (_flipped,)),
    "D2_x": (16, 16, ()),
    "D4_+1": (31, 31, (_flipped, _mirrored)),
    "D4_+2": (32, 31, (_flipped, _mirrored)),
    "D4_+4": (32, 32, (_flipped, _mirrored)),
    "D4_x1": (31, 31, (_half_turned,)),
    "D4_x4": (32, 32, (_half_turned,)),
    "D8_1": (31, 31, (_flipped, _mirrored)),
    "D8_4": (32, 32, (_flipped, _mirrored)),
}
SQUARE_SYMMETRIES = tuple(_LAYOUTS)
SYMMETRIES = (*SQUARE_SYMMETRIES, ROW)


def symmetry_called(name: object, among: Iterable[str] = SYMMETRIES) -> str:
    """Catagolue's spelling of a name in any letter case."""
    known = {symmetry.lower(): symmetry for symmetry in among}
    if found := known.get(str(name).strip().lower()):
        return found
    listed = f"The symmetries are {', '.join(known.values())}."
    raise CellautoError(f"unknown symmetry {short_repr(name)}. {listed}")


def copies_in(symmetry: str) -> int:
    return 1 if symmetry == ROW else int(symmetry[1])


def _has_diagonal(symmetry: str) -> bool:
    return "_x" in symmetry or symmetry.startswith("D8")


def hashed_soups(texts: Iterable[str], symmetry: str) -> Cells:
    """An array [soup, y, x]."""
    digests = b"".join(hashlib.sha256(text.encode(errors="replace")).digest() for text in texts)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8))
    if symmetry == ROW:
        return bits.reshape(-1, 1, _BITS)
    blocks, (width, height, copies) = bits.reshape(-1, SIDE, SIDE), _LAYOUTS[symmetry]
    first = _diagonal(np.triu(blocks)) if _has_diagonal(symmetry) else blocks
    soups = _cornered(first, width, height)
    if symmetry.startswith("D4_x"):
        soups |= _mirrored(_cornered(_diagonal(np.tril(blocks)), width, height))
    for copy in copies:
        soups = soups | copy(soups)
    return np.ascontiguousarray(soups)


def soup_source(symmetry: str, text: str) -> str:
    return f"soup:{symmetry}:{text}"


def soup_named(source: str) -> Cells | None:
    """None if the text is no such source."""
    if not source.lstrip().lower().startswith("soup:"):
        return None
    _, symmetry, text = [*source.strip().split(":", 2), ""][:3]
    if not text:
        raise CellautoError(
            f"{short_repr(source)} needs a symmetry and a text, as in soup:C1:cellauto17."
        )
    soup: Cells = hashed_soups([text], symmetry_called(symmetry))[0]
    return soup


def fitted_size(symmetry: str, width: int, height: int) -> tuple[int, int]:
    """The largest rectangle within that one which can have the symmetry."""
    if _has_diagonal(symmetry) or symmetry.startswith("C4"):
        width = height = min(width, height)
    across, down = (
        side - (like != SIDE) * ((side - like) % 2)
        for side, like in zip((width, height), _LAYOUTS[symmetry][:2])
    )
    if not (across and down):
        raise CellautoError(f"a soup one cell across cannot be {symmetry}. Make it larger.")
    return across, down


def made_symmetric(cells: Cells, symmetry: str) -> Cells:
    """Each cell takes the state of the first of its copies, so the density stays."""
    firsts = np.arange(cells.size, dtype=np.int32).reshape(1, *cells.shape)
    for copy in (*[_transposed] * _has_diagonal(symmetry), *_LAYOUTS[symmetry][2]):
        firsts = np.minimum(firsts, copy(firsts))
    symmetric: Cells = cells.ravel()[firsts[0]]
    return symmetric
