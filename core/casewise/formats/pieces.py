"""A very large JSON Lines, CSV or TSV file of results, as a series of small files of the same kind."""

import gzip
import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from casewise.errors import CasewiseError
from casewise.formats import run_table
from casewise.formats.runs import format_of
from casewise.formats.source import MAX_BYTES, Source, too_large
from casewise.model.base import key_of

PIECE_BYTES = 8 * 1024**2
FROM_PIECES = 4  # a file of fewer is read whole
MOST_BYTES = 32 * MAX_BYTES
LONGEST_LINE, LINES_IN_A_CELL = 64 * 1024**2, 100_000


def pieces_of(file: Path | Source) -> Iterator[Source] | None:
    """None for any other file. Each piece starts with the file's header, and numbers its lines as the file does."""
    if size_of(file) * (5 if _is_packed(file) else 1) < FROM_PIECES * PIECE_BYTES:
        return None
    try:
        header = _header(Source(file.name, next(_whole_lines(file, PIECE_BYTES // 100))))
    except CasewiseError:
        return None
    return None if header is None else _pieces(file, header)


def size_of(file: Path | Source) -> int:
    if isinstance(file, Source):
        return len(file.data)
    return file.stat().st_size if file.is_file() else 0


def _is_packed(file: Path | Source) -> bool:
    """An upload has been unpacked already."""
    return isinstance(file, Path) and file.suffix.lower() == ".gz"


def _opened(file: Path | Source) -> io.BufferedReader | gzip.GzipFile:
    if isinstance(file, Source):
        return io.BufferedReader(io.BytesIO(file.data))
    return gzip.open(file) if _is_packed(file) else file.open("rb")


def _header(top: Source) -> bytes | None:
    """Empty for JSON Lines that have none."""
    first = top.data.partition(b"\n")[0] + b"\n"
    if b"\0" in top.data or top.zip_names or format_of(top) != "table":
        return None
    if not top.is_json:
        return first if len(set(map(key_of, Source("", first).headings)) & run_table.HEADINGS) > 1 else None
    if len(top.documents) < 2:
        return None
    return first if top.headings <= {"run", "casewise"} else b""


def _pieces(file: Path | Source, header: bytes) -> Iterator[Source]:
    lines = size = 0
    for data in _whole_lines(file, PIECE_BYTES):
        if (size := size + len(data)) > MOST_BYTES:
            raise too_large(file.name, MOST_BYTES)
        yield Source(file.name, header + data, lines - bool(header)) if lines else Source(file.name, data)
        lines += data.count(b"\n")


def _whole_lines(file: Path | Source, size: int) -> Iterator[bytes]:
    """About `size` bytes at a time, never cut inside a line or a quoted cell."""
    with Source(file.name, b"").unpacking(), _opened(file) as stream:
        is_json = stream.peek(8).lstrip(BOM_UTF8)[:1] in (b"{", b"[")
        while block := stream.read(size):
            parts, quotes = [block], block.count(b'"')
            for _line in range(LINES_IN_A_CELL):
                parts.append(stream.readline(LONGEST_LINE))
                quotes += parts[-1].count(b'"')
                if is_json or quotes % 2 == 0 or not parts[-1].endswith(b"\n"):
                    break
            yield b"".join(parts)
