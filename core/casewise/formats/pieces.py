"""A very large JSON Lines, CSV or TSV file of results, as a series of small files of the same kind."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from casewise.errors import CasewiseError
from casewise.formats import run_table
from casewise.formats.runs import format_of
from casewise.formats.source import MAX_BYTES, Source, is_file, too_large
from casewise.formats.table import key_of

PIECE_BYTES = 8 * 1024**2
FROM_PIECES = 4  # a file of fewer is read whole
MOST_BYTES = 32 * MAX_BYTES
LONGEST_LINE, LINES_IN_A_CELL = 64 * 1024**2, 100_000


def pieces_of(path: Path) -> Iterator[Source] | None:
    """None for any other file. Each piece starts with the file's header, and numbers its lines as the file does."""
    packed = path.suffix.lower() == ".gz"
    if not is_file(path) or path.stat().st_size * (5 if packed else 1) < FROM_PIECES * PIECE_BYTES:
        return None
    try:
        top = next(_whole_lines(path, packed, PIECE_BYTES // 100))
        header = _header(Source(path.name, top))
    except CasewiseError:
        return None
    return None if header is None else _pieces(path, packed, header)


def _header(top: Source) -> bytes | None:
    """Empty for JSON Lines that have none."""
    first = top.data.partition(b"\n")[0] + b"\n"
    if b"\0" in top.data or top.zip_names or format_of(top) != "table":
        return None
    if top.is_json:
        return None if len(top.documents) < 2 else first if top.headings <= {"run", "casewise"} else b""
    return first if len(set(map(key_of, Source("", first).headings)) & run_table.HEADINGS) > 1 else None


def _pieces(path: Path, packed: bool, header: bytes) -> Iterator[Source]:
    lines = size = 0
    for data in _whole_lines(path, packed, PIECE_BYTES):
        if (size := size + len(data)) > MOST_BYTES:
            raise too_large(path.name, MOST_BYTES)
        yield Source(path.name, header + data, lines - bool(header)) if lines else Source(path.name, data)
        lines += data.count(b"\n")


def _whole_lines(path: Path, packed: bool, size: int) -> Iterator[bytes]:
    """About `size` bytes at a time, never cut inside a line or a quoted cell."""
    with Source(path.name, b"").unpacking(), (gzip.open if packed else open)(path, "rb") as file:
        is_json = file.peek(8).lstrip(b"\xef\xbb\xbf")[:1] in (b"{", b"[")
        while block := file.read(size):
            parts, quotes = [block], block.count(b'"')
            for _line in range(LINES_IN_A_CELL):
                parts.append(file.readline(LONGEST_LINE))
                quotes += parts[-1].count(b'"')
                if is_json or quotes % 2 == 0 or not parts[-1].endswith(b"\n"):
                    break
            yield b"".join(parts)
