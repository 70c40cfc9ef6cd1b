"""Large JSON documents, parsed only where needed and written back otherwise untouched.

bilby and PESummary write bare ``NaN`` and ``Infinity``, which fast parsers refuse. Those words
are swapped for valid numbers that no program writes, and swapped back in all that comes out.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gwradius._support.types import Column, as_text
from gwradius.io.files import limits
from gwradius.io.files.containers import blocks, open_bytes

Raw = msgspec.Raw
Members = dict[str, Any]
"""An object's members, each still `Raw` unless replaced."""

_MARK = b"e-07070707"
_PLACEHOLDERS = {b"NaN": b"0" + _MARK + b"1", b"Infinity": b"0" + _MARK + b"2"}


def _hide(text: bytes) -> bytes:
    for word, placeholder in _PLACEHOLDERS.items():
        if word[:1] in text:
            text = text.replace(word, placeholder)
    return text


def _restore(text: bytes) -> bytes:
    if _MARK in text:
        for word, placeholder in _PLACEHOLDERS.items():
            text = text.replace(placeholder, word)
    return text


def load(path: Path) -> Members:
    """Read the top-level members of a JSON or gzipped JSON file."""
    limits.check(path.stat().st_size, limits.JSON_BYTES, "bytes of JSON")
    text, rest = bytearray(), b""
    for block in blocks(path):
        block = rest + block if text else rest + block.removeprefix(b"\xef\xbb\xbf")
        # Hold back a word that the end of the block may have cut.
        cut = len(block) - len(block[-8:]) + len(block[-8:].rstrip(b"NaInfity"))
        text += _hide(block[:cut])
        rest = block[cut:]
        limits.check(len(text), limits.JSON_BYTES, "bytes of JSON")
    text += rest
    return _members(Raw(text))


def _opening(raw: Raw) -> bytes:
    return bytes(memoryview(raw)[:4096]).lstrip()[:1]


def _is_object(raw: Raw) -> bool:
    return _opening(raw) == b"{"


def is_list(item: Any) -> bool:
    """Tell whether a member is an array."""
    return isinstance(item, Raw) and _opening(item) == b"["


def is_collection(item: Any) -> bool:
    """Tell whether a member is an array or an object."""
    return isinstance(item, dict) or (isinstance(item, Raw) and _opening(item) in b"[{")


def _members(raw: Raw) -> Members:
    found = msgspec.json.decode(raw, type=dict[str, Raw]) if _is_object(raw) else {}
    return {_restore(key.encode()).decode(): item for key, item in found.items()}


def branch(parent: Members, *keys: str, create: bool = False) -> Members:
    """Give the members of the object at a path of keys; empty if there is none.

    Objects on the way are opened in place, so each is scanned once, and edits reach `save`.
    """
    for key in keys:
        item = parent.get(key)
        if isinstance(item, Raw) and _is_object(item):
            item = parent[key] = _members(item)
        elif not isinstance(item, dict):
            if not create:
                return {}
            item = parent[key] = {}
        parent = item
    return parent


def at(parent: Members, *keys: str) -> Any:
    """Give the value at a path of keys as plain Python, or None."""
    return value(branch(parent, *keys[:-1]).get(keys[-1]))


def items(raw: Raw) -> list[Raw]:
    """Split an array into its items, without parsing them."""
    return msgspec.json.decode(raw, type=list[Raw])


def value(raw: Any) -> Any:
    """Parse a value. Objects stay dicts, whatever class they name."""
    if not isinstance(raw, Raw):
        return {key: value(item) for key, item in raw.items()} if isinstance(raw, dict) else raw
    text = bytes(raw)
    return json.loads(_restore(text)) if _MARK in text else msgspec.json.decode(text)


def to_column(cells: list[Any]) -> Column:
    """Make an array of parsed cells: numbers, bilby's complex numbers, or else objects."""
    limits.check(len(cells), limits.ROWS, "samples")
    kinds = set(map(type, cells))
    if kinds <= {int}:
        return np.array(cells)
    if kinds <= {float, int, type(None)}:
        return np.array(cells, dtype=float)
    if kinds == {dict} and all("__complex__" in cell for cell in cells):
        return np.array([complex(cell["real"], cell["imag"]) for cell in cells])
    return np.fromiter(cells, dtype=object, count=len(cells))


def from_column(values: Column) -> Raw:
    """Write an array as JSON in bilby's dialect."""
    import orjson

    if values.dtype.kind in "fi" and not np.isinf(values).any():
        plain = np.ascontiguousarray(values, dtype=float if values.dtype.kind == "f" else int)
        return Raw(
            orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY).replace(
                b"null", _PLACEHOLDERS[b"NaN"]
            )
        )
    return Raw(_hide(json.dumps(values.tolist(), default=_unusual).encode()))


def _unusual(cell: Any) -> Any:
    if isinstance(cell, complex):
        return {"__complex__": True, "real": cell.real, "imag": cell.imag}
    return as_text(cell)


def save(document: Mapping[str, Any], path: Path) -> None:
    """Write a document, gzipped if the name says so."""

    def write(item: Any) -> None:
        if not isinstance(item, Mapping):
            file.write(_restore(msgspec.json.encode(item)))
            return
        file.write(b"{")
        for index, (key, inner) in enumerate(item.items()):
            file.write(b"%s\n%s: " % (b"," if index else b"", msgspec.json.encode(key)))
            write(inner)
        file.write(b"\n}")

    with open_bytes(path, "wb", gzipped=path.suffix == ".gz") as file:
        write(document)
