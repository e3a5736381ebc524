"""The files behind a path or an upload: unpacked, and read as text or JSON."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from compression.zstd import ZstdError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from charset_normalizer import from_bytes
from pydantic import ValidationError

from casewise.errors import FileError
from casewise.i18n import _
from casewise.model.base import faults_of
from casewise.model.values import parse_json

MAX_BYTES = 2 * 1024**3
ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]
DATA_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".eval"}
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    ZstdError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)
Record = dict[str, Any]  # a JSON object, or a row of a table
_PACKING = re.compile(r"(\.(tar|tgz|gz|zip))+$", re.IGNORECASE)
_FENCE = re.compile(r"```\w*(\r?\n.*\n)```\s*", re.DOTALL)
_JSON_START = re.compile(r'\s*((//|#).*\s+){0,9}(\{\s*["}]|\[\s*[\[{\]"])')


def lines_of(text: str) -> Iterator[str]:
    """With their ends, one at a time. `splitlines` would also break at characters that a JSON string may hold."""
    end, start = "\n" if "\n" in text[:100_000] or "\r" not in text else "\r", 0
    while stop := text.find(end, start) + 1:
        yield text[start:stop]
        start = stop
    yield text[start:]


def snake_case(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def at(value: Any, *keys: str) -> Any:
    """What stands under these keys in turn, or None where one is absent."""
    for key in keys:
        value = value.get(key) if value else None
    return value


@dataclass
class Source:
    name: str
    data: bytes
    lines_before: int = 0  # in the file that this is a piece of

    @property
    def stem(self) -> str:
        path = PurePosixPath(_PACKING.sub("", self.name))
        return path.stem if path.suffix.lower() in DATA_SUFFIXES | {".txt", ".yaml", ".yml"} else path.name

    @property
    def is_spreadsheet(self) -> bool:
        old_excel = self.data.startswith(b"\xd0\xcf\x11\xe0")
        return old_excel or bool({"xl/workbook.xml", "content.xml"} & set(self.zip_names))

    @property
    def is_eval_log(self) -> bool:
        return bool({"header.json", "_journal/start.json"} & set(self.zip_names))

    @property
    def is_packed_whole(self) -> bool:
        """An archive that is one file to its reader."""
        return self.is_spreadsheet or self.is_eval_log

    @contextmanager
    def unpacking(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise self.fault(_("The archive is damaged or cut short: {cause}", cause=error)) from error

    @cached_property
    def headings(self) -> set[str]:
        """The keys of the first record, or the words at the top of a table: enough to tell a format by."""
        if not self.is_json:
            top = "" if self.is_packed_whole else self.text[:2000]
            return {snake_case(cell.strip(' "')) for cell in re.split(r"[,;\t\r\n]", top)}
        return {*first for first in self.records[:1] if isinstance(first, dict)}

    @property
    def records(self) -> list[Any]:
        return self.document if isinstance(self.document, list) else [self.document]

    def has(self, *keys: str) -> bool:
        """Whether it is one JSON object, with all of these."""
        return isinstance(self.document, dict) and self.document.keys() >= set(keys)

    @cached_property
    def zip_names(self) -> list[str]:
        if not self.data.startswith(b"PK\x03\x04"):
            return []
        with self.unpacking():
            members = zipfile.ZipFile(io.BytesIO(self.data)).infolist()
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise too_large(self.name, MAX_BYTES)
        return [member.filename for member in members]

    @cached_property
    def text(self) -> str:
        readings = from_bytes(self.data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
        # Valid UTF-8 is never a guess.
        decoded = min(readings, key=lambda r: r.encoding != "utf_8", default=None)
        if decoded is None:
            raise self.fault(_("This is not text in a known encoding. Save it as UTF-8."))
        text = str(decoded).replace("\0", "\ufffd")
        fenced = _FENCE.fullmatch(text)  # pasted from a chat
        return fenced[1] if fenced else text

    @cached_property
    def is_json(self) -> bool:
        return not self.is_packed_whole and bool(_JSON_START.match(self.text[:10_000]))

    @cached_property
    def documents(self) -> dict[int, Any]:
        """The JSON values by line number: one for a JSON file, many for JSON Lines, none for a table."""
        if not self.is_json:
            return {}
        first_two = [line for _number, line in islice(self._lines(), 2)]
        if [line[0] for line in first_two] != ["{", "{"] or not first_two[0].rstrip().endswith("}"):
            try:
                return {1 + self.lines_before: parse_json(self.text)}
            except ValueError as error:
                raise self.fault(_("This is not valid JSON: {cause}.", cause=error)) from error
        documents, faults = {}, []
        for number, line in self._lines():
            try:
                documents[number] = parse_json(line)
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                faults.append(_("line {line}: This is not valid JSON: {cause}.", line=number, cause=cause))
        if faults:
            raise FileError(self.name, faults)
        return documents

    def _lines(self) -> Iterator[tuple[int, str]]:
        numbered = enumerate(lines_of(self.text), 1 + self.lines_before)
        return ((number, line) for number, line in numbered if line.strip())

    @cached_property
    def document(self) -> Any:
        """The file's one JSON value, the list of its JSON lines, or None."""
        values = list(self.documents.values())
        return values[0] if len(values) == 1 else values or None

    @contextmanager
    def read_as(self, name: str) -> Iterator[None]:
        """What a reader trips over is a fault of the file."""
        try:
            yield
        except MALFORMED as error:
            raise FileError(self.name, malformed(error, name)) from error

    def fault(self, message: str) -> FileError:
        return FileError(self.name, [message])


def malformed(error: Exception, name: str) -> list[str]:
    if isinstance(error, ValidationError):
        return faults_of(error)
    is_missing = isinstance(error, KeyError)
    cause = _("the key {key} is missing", key=error) if is_missing else str(error).rstrip(".")
    return [_("This is not a whole {format} file: {cause}.", format=name, cause=cause)]


def sent_json(source: Source) -> Any:
    """What a program sent, which is UTF-8 and nothing but JSON."""
    try:
        return parse_json(source.data.decode("utf-8-sig"))
    except ValueError as error:
        raise source.fault(_("This is not valid JSON: {cause}.", cause=error)) from error


def read_file(path: Path) -> Source:
    try:
        with path.open("rb") as stream:
            return Source(path.name, read_within_limit(stream, path.name, MAX_BYTES, MAX_BYTES))
    except OSError as error:
        raise FileError(str(path), [_("This cannot be read: {cause}.", cause=error.strerror)]) from error


def read_path(path: Path) -> list[Source]:
    """A file, or the data files in a folder."""
    if not path.is_dir():
        return [read_file(path)]
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    folder = path.resolve().name
    return [Source(f"{folder}/{name}", read_file(path / name).data) for name in names if _is_data(name)]


def unpack(sources: Iterable[Source], most: int | None = None) -> list[Source]:
    """The plain files inside gzip, tar and zip, at most MAX_BYTES together."""
    most = most or MAX_BYTES
    files, room = [], most
    pending = [(source, 0) for source in sources]
    for source, depth in pending:
        packed = False
        with source.unpacking():
            for name, stream in _members(source) if depth < 4 else ():
                pending.append((Source(name, read_within_limit(stream, source.name, room, most)), depth + 1))
                room -= len(pending[-1][0].data)
                packed = True
        if not packed and (source.is_packed_whole or not (source.zip_names or _is_tar(source))):
            files.append(source)
    return sorted(files, key=lambda file: file.name)


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _members(source: Source) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    stream = io.BytesIO(source.data)
    if source.data.startswith(b"\x1f\x8b"):
        yield source.name, gzip.GzipFile(fileobj=stream)
    elif _is_tar(source):
        with tarfile.open(fileobj=stream) as tar:
            for member in tar:
                if member.isfile() and _is_data(member.name) and (file := tar.extractfile(member)):
                    yield f"{source.name}/{member.name}", file
    elif source.zip_names and not source.is_packed_whole:
        with zipfile.ZipFile(stream) as archive:
            yield from ((f"{source.name}/{n}", archive.open(n)) for n in source.zip_names if _is_data(n))


def _is_tar(source: Source) -> bool:
    return source.data[257:263] in (b"ustar\0", b"ustar ")


def _is_data(name: str) -> bool:
    path = PurePosixPath(_PACKING.sub("", name))
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return not hidden and path.suffix.lower() in DATA_SUFFIXES


def read_within_limit(stream: IO[bytes] | io.BufferedIOBase, name: str, room: int, most: int) -> bytes:
    """What is long is measured before it is kept, so that a refusal takes little memory."""
    buffer = io.BytesIO()
    while chunk := stream.read(1 << 22):
        buffer.write(chunk)
        if buffer.tell() == 1 << 28 and stream.seekable():
            if stream.seek(room) and stream.read(1):
                raise too_large(name, most)
            stream.seek(buffer.tell())
        if buffer.tell() > room:
            raise too_large(name, most)
    return buffer.getvalue()


def too_large(name: str, most: int) -> FileError:
    return FileError(name, [_("This holds more than the limit of {limit:,} MiB.", limit=most >> 20)])
