"""Values under a telling key, inside text that is no JSON: a log line, a form, a URL, XML, SQL or a table."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote_plus

from casewise.privacy.keys import kind_of, kinds_of_columns
from casewise.privacy.names import CAPITALS, GIVEN_ON_A_TICKET, KOREAN_END, WORD
from casewise.privacy.patterns import DATE

_LABELLED = re.compile(
    r"(?<![\w])((?:(?:[Ff]irst|[Ll]ast|[Ff]ull|[Cc]ustomer|[Uu]ser|[Pp]hone) )?\w{2,40})"
    r"(?:[\"'*\\]{0,3} ?[:=][* ]{0,4}| (?i:i?like) (?='))"
    r"(?=\\?[\"']([^\"'\\\n]{1,200})"
    r"|(?:datetime\.date(?:time)?\()?(\d{4}, \d\d?, \d\d?|[^\s,;&)}\"'{\[][^\n,;&)}\"']{0,120}))"
)
_ELEMENT = re.compile(r"<(\w{2,40})>([^<>\n]{1,200})</\1>")
_AMONG = re.compile(r"\b(\w{2,40}) (?i:in) ?\(([^()]{1,5000})\)")
_INSERT = re.compile(r"\(([\w\s,\"`]{2,1000})\)\s{0,9}(?i:values)\s{0,9}(\([^;\0]{1,50000})")
_SQL_ROW = re.compile(r"\(((?:'[^']*+'|\(\)|[^()'])*+)\)")
_SQL_VALUE = re.compile(r"(?:'(?:[^']|'')*+'|[^,'])++")
_TABLE = re.compile(r"(?m)^\0?\|?((?:[\w \"]{1,40}([|,\t])){1,60}[\w \"]{1,40})\|?\r?\n(?!\0)")
_LINE = re.compile(r"[^\n\0]*[\n\0]?")
_SHAPES = {
    "name": rf"{WORD}(?: {WORD}){{0,2}}|{CAPITALS}|[A-Z]{{2,20}}{GIVEN_ON_A_TICKET}|[가-힣]{{2,4}}?{KOREAN_END}",
    "birth_date": DATE,
    "address": r".{0,60}\d.{0,20}",
    "secret": r"[!-~]{4,}",
}


def labelled_in(text: str) -> Iterator[tuple[str, str]]:
    """Each kind and value."""
    for key, quoted, bare in _LABELLED.findall(text) if re.search("[:=]|(?i:like) '", text) else ():
        if kind := kind_of(key):
            yield from [(kind, quoted.strip("%"))] if quoted else _shaped(kind, bare)
    for key, value in _ELEMENT.findall(text):
        yield from _under([key], [[value]])
    if "(" in text:
        yield from _in_sql(text)
    done = 0
    for header in _TABLE.finditer(text) if "\n" in text else ():
        names = header[1].split(header[2])
        if header.start() >= done and any(kinds_of_columns(names)):
            for line in _LINE.finditer(text, header.end()):
                if len(cells := line[0].strip().strip("|").split(header[2])) != len(names):
                    break
                done = line.end()
                yield from _under(names, [cells])


def _in_sql(text: str) -> Iterator[tuple[str, str]]:
    def values(listed: str) -> list[str]:
        """The literals, and nothing in the place of anything else."""
        found = (re.fullmatch(r"N?'(.*)'|([\d.]+)", value.strip()) for value in _SQL_VALUE.findall(listed))
        return [(literal[1] or literal[2] or "") if literal else "" for literal in found]

    for key, listed in _AMONG.findall(text):
        yield from _under([key], [[value] for value in values(listed)])
    for names, rows in _INSERT.findall(text):
        yield from _under(names.split(","), map(values, _SQL_ROW.findall(rows)))


def _under(header: list[str], rows: Iterable[list[str]]) -> Iterator[tuple[str, str]]:
    kinds = kinds_of_columns(header)
    for row in (row for row in rows if len(row) == len(header)):
        for kind, cell in zip(kinds, row, strict=True):
            if kind and cell.strip(" -:") not in ("", "NULL"):
                yield from _shaped(kind, cell.strip(' "*'))


def _shaped(kind: str, rest: str) -> Iterator[tuple[str, str]]:
    """With no quotes around it, a value is taken only as far as it has its kind's shape. It may be URL-encoded."""
    shape, word = _SHAPES.get(kind, r"(?=\S{0,40}\d)[!-~]{3,}"), rest.partition(" ")[0]
    if match := re.match(shape, rest):
        yield kind, match[0].strip(" .*`")
    if re.search(r"%[0-9A-F]{2}|\+[A-Z]", word) and (match := re.match(shape, unquote_plus(word))):
        yield kind, match[0].strip(" .*`")
        if "%" in word:
            yield kind, word
