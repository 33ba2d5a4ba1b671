"""The recipe inside each picture, film and report: JSON from which `replay` makes it again.

The JSON follows the marker `cellauto-recipe`, near the end of the file, in whatever place the
file's format leaves for notes. A reader therefore only has to find the last marker.
"""

import json
import mmap
import os
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from cellauto._support import limits
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import no_such_file
from cellauto._support.stored_format import StoredFormat
from cellauto._version import __version__

DAMAGE_FIX = "Use the file just as cellauto wrote it."  # advice for an error about a bad recipe

_MARKER = b"cellauto-recipe"
_GIF_COMMENT = b"!\xfe"
_GIF_BLOCK_BYTES = 255
_GIF_TRAILER_BYTES = 1
_PNG_END_CHUNK_BYTES = 12
_PDF_TAIL_BYTES = 64  # enough to hold `startxref` and all that follows it
_MP4_BOX_HEADER_BYTES = 8
_RIFF_HEADER_BYTES = 8  # "RIFF", and the length of the rest

# With these escaped, a user's text can neither close an HTML or XML comment nor forge the marker.
_ESCAPES = {"<": r"\u003c", ">": r"\u003e", "-recipe": r"\u002drecipe", "--": r"\u002d\u002d"}


def _from_format_1(recipe: dict[str, Any]) -> dict[str, Any]:
    """Format 1 holds a soup as its cells, which later formats also allow."""
    return recipe


def _from_format_2(recipe: dict[str, Any]) -> dict[str, Any]:
    """Format 2 drew every lattice as squares."""
    return recipe | {"default_lattice": "square"}


def _from_format_3(recipe: dict[str, Any]) -> dict[str, Any]:
    """Format 3 gave a chart a key `for_print`, which later formats lack."""
    chart = recipe.get("chart")
    if not isinstance(chart, dict):
        return recipe
    return recipe | {"chart": {key: value for key, value in chart.items() if key != "for_print"}}


# Each function upgrades a recipe from one format to the next.
RECIPE_FORMAT = StoredFormat("its recipe", _from_format_1, _from_format_2, _from_format_3)


def embed(file: Path, extension: str, recipe: dict[str, Any]) -> None:
    """Add a recipe to a finished file. One that is too large is left out, with a warning."""
    heading = {"format": RECIPE_FORMAT.version, "cellauto": __version__, "extension": extension}
    text = json.dumps(heading | recipe)
    if len(text) > limits.RECIPE_BYTES.most:
        warn("The seed is too large to be kept inside the picture, so it cannot be replayed.")
        return
    for unsafe, escape in _ESCAPES.items():
        text = text.replace(unsafe, escape)
    add_note = _NOTE_WRITERS.get(extension, _add_markup_comment)
    with file.open("rb+") as out:
        out.seek(0, os.SEEK_END)
        add_note(out, text.encode())


def _add_gif_comment(out: BinaryIO, note: bytes) -> None:
    """A comment is a series of blocks, each led by its length, and ends with an empty block."""
    starts = range(0, len(note), _GIF_BLOCK_BYTES)
    blocks = [_MARKER + b" ", *(note[start : start + _GIF_BLOCK_BYTES] for start in starts), b""]
    comment = _GIF_COMMENT + b"".join(bytes([len(block)]) + block for block in blocks)
    _insert_before_end(out, comment, _GIF_TRAILER_BYTES)


def _add_png_text_chunk(out: BinaryIO, note: bytes) -> None:
    """A chunk is the length of its data, its type, the data and a checksum."""
    data = _MARKER + b"\0" + note
    checksum = zlib.crc32(b"tEXt" + data)
    chunk = struct.pack(">I", len(data)) + b"tEXt" + data + struct.pack(">I", checksum)
    _insert_before_end(out, chunk, _PNG_END_CHUNK_BYTES)


def _add_mp4_free_box(out: BinaryIO, note: bytes) -> None:
    """Players skip a box of the type "free". A box starts with its whole length and its type."""
    data = _MARKER + b" " + note
    out.write(struct.pack(">I", _MP4_BOX_HEADER_BYTES + len(data)) + b"free" + data)


def _add_webp_chunk(out: BinaryIO, note: bytes) -> None:
    """Append a chunk of even length, and correct the file's length in the RIFF header."""
    data = _MARKER + b" " + note
    if len(data) % 2:
        data += b" "
    out.write(b"note" + struct.pack("<I", len(data)) + data)
    length = out.tell() - _RIFF_HEADER_BYTES
    out.seek(len(b"RIFF"))
    out.write(struct.pack("<I", length))


def _add_pdf_comment(out: BinaryIO, note: bytes) -> None:
    """Readers look for `startxref` at the very end, so it is repeated after the comment."""
    out.seek(-_PDF_TAIL_BYTES, os.SEEK_END)
    ending = b"startxref" + out.read().rpartition(b"startxref")[2]
    out.write(b"%" + _MARKER + b" " + note + b"\n" + ending)


def _add_markup_comment(out: BinaryIO, note: bytes) -> None:
    out.write(b"<!-- " + _MARKER + b" " + note + b" -->\n")


def _insert_before_end(out: BinaryIO, data: bytes, ending_bytes: int) -> None:
    """Insert data before the file's last `ending_bytes` bytes."""
    out.seek(-ending_bytes, os.SEEK_END)
    ending = out.read()
    out.seek(-ending_bytes, os.SEEK_END)
    out.write(data + ending)


# Each is given the file, open at its end, and the note, which is the recipe's JSON.
# Any other file, such as HTML or SVG, gets a comment.
_NOTE_WRITERS: dict[str, Callable[[BinaryIO, bytes], None]] = {
    ".gif": _add_gif_comment,
    ".png": _add_png_text_chunk,
    ".mp4": _add_mp4_free_box,
    ".webp": _add_webp_chunk,
    ".pdf": _add_pdf_comment,
}


def extract(file: Path) -> dict[str, Any]:
    """Read the recipe in a file, and bring it up to the newest format. Its keys are not checked."""
    if not os.path.isfile(file):
        raise no_such_file(file)
    note = _read_note(file)
    if not note:
        raise CellautoError(
            "it holds no recipe. Use a picture, film or report just as cellauto wrote it."
        )
    recipe, _ = json.JSONDecoder().raw_decode(note.decode("latin-1"))
    return RECIPE_FORMAT.upgraded(recipe, recipe["format"])


def _read_note(file: Path) -> bytes:
    """The bytes after the last marker, which may go on past the recipe's end."""
    if not file.stat().st_size:  # an empty file cannot be mapped
        return b""
    with file.open("rb") as source, mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(_MARKER)
        if start < 0:
            return b""
        # Skip the marker and the separator after it. Twice the limit leaves room for escapes.
        note = data[start + len(_MARKER) + 1 : start + 2 * limits.RECIPE_BYTES.most]
        return _join_gif_blocks(note) if data[:3] == b"GIF" else note


def _join_gif_blocks(data: bytes) -> bytes:
    """A GIF comment is in blocks that each begin with their length, and ends with an empty one."""
    blocks = []
    position = 0
    while length := data[position]:
        blocks.append(data[position + 1 : position + 1 + length])
        position += 1 + length
    return b"".join(blocks)
