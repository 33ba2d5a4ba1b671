"""The recipe inside each picture, film and report: JSON from which `replay` makes it again."""

import json
import mmap
import os
import struct
import zlib
from pathlib import Path
from typing import Any

from cellauto._support import limits
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import no_such_file
from cellauto._version import __version__

FORMAT = 3  # 2 has no chance and draws every lattice square; 1 also holds a soup as cells
CARRIERS = (".gif", ".mp4", ".png", ".html", ".webp", ".svg", ".pdf")

DAMAGE_FIX = "Use the file just as cellauto wrote it."
_MARK = b"cellauto-recipe"
_GIF_COMMENT, _PNG_END, _PDF_END = b"!\xfe", 12, 64


def embed(file: Path, extension: str, recipe: dict[str, Any]) -> None:
    """Add a recipe at the end of a finished file, in a place that its format leaves for notes."""
    text = json.dumps({"format": FORMAT, "cellauto": __version__, "extension": extension, **recipe})
    if len(text) > limits.RECIPE_BYTES.most:
        warn("The seed is too large to be kept inside the picture, so it cannot be replayed.")
        return
    # With these escaped, users' text can neither close an HTML comment nor forge the mark.
    note = text.replace("<", r"\u003c").replace(">", r"\u003e").replace("-recipe", r"\u002drecipe")
    note = note.replace("--", r"\u002d\u002d")  # or an XML one
    with file.open("rb+") as out:
        ending = {".gif": 1, ".png": _PNG_END}.get(extension, 0)
        out.seek(-ending, os.SEEK_END)
        last = out.read()
        out.seek(-ending, os.SEEK_END)
        if extension == ".pdf":  # readers look for its trailer at the very end
            out.seek(-_PDF_END, os.SEEK_END)
            last = b"startxref" + out.read().rpartition(b"startxref")[2]
        out.write(_wrapped(note.encode(), extension) + last)
        if extension == ".webp":
            length = struct.pack("<I", out.tell() - 8)
            out.seek(4)
            out.write(length)


def _wrapped(note: bytes, extension: str) -> bytes:
    if extension == ".gif":
        blocks = [_MARK + b" ", *(note[i : i + 255] for i in range(0, len(note), 255)), b""]
        return _GIF_COMMENT + b"".join(bytes([len(block)]) + block for block in blocks)
    if extension == ".png":
        chunk = b"tEXt" + _MARK + b"\0" + note
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    if extension == ".mp4":
        return struct.pack(">I", len(note) + len(_MARK) + 9) + b"free" + _MARK + b" " + note
    if extension == ".webp":
        chunk = _MARK + b" " + note + b" " * (len(note) % 2)
        return b"note" + struct.pack("<I", len(chunk)) + chunk
    if extension == ".pdf":
        return b"%" + _MARK + b" " + note + b"\n"
    return b"<!-- " + _MARK + b" " + note + b" -->\n"


def extract(file: Path) -> dict[str, Any]:
    if not os.path.isfile(file):
        raise no_such_file(file)
    note = b""
    if file.stat().st_size:
        with (
            file.open("rb") as source,
            mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            if (start := data.rfind(_MARK)) >= 0:
                note = data[start + len(_MARK) + 1 : start + 2 * limits.RECIPE_BYTES.most]
                note = _unblocked(note) if data[:3] == b"GIF" else note
    if not note:
        raise CellautoError(
            "it holds no recipe. Use a picture, film or report just as cellauto wrote it."
        )
    recipe: dict[str, Any] = json.JSONDecoder().raw_decode(note.decode("latin-1"))[0]
    if recipe["format"] > FORMAT:
        raise CellautoError(f"its recipe is from a later cellauto, {recipe['cellauto']}. Upgrade.")
    return recipe


def _unblocked(data: bytes) -> bytes:
    blocks, at = [], 0
    while length := data[at]:
        blocks.append(data[at + 1 : at + 1 + length])
        at += 1 + length
    return b"".join(blocks)
