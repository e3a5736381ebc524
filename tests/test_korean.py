import ast
import gettext
import re
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from casewise.i18n import LOCALES
from tests.helpers import ROOT, failing, passing, write

KOREAN = gettext.translation("casewise", LOCALES, ["ko"])


def messages():
    """Each as its forms: one, or the singular and the plural. Python is parsed, since Babel misses some f-strings."""
    for file in [*(ROOT / "core").rglob("*.py"), *(ROOT / "pages").glob("*.py")]:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and (
                count := {"_": 1, "N_": 1, "n_": 2, "n_listed": 2}.get(getattr(node.func, "id", ""))
            ):
                yield from (
                    [tuple(arg.value for arg in node.args[:count])]
                    if isinstance(node.args[0], ast.Constant)
                    else []
                )
    for file in (ROOT / "core").rglob("*.html"):
        for _line, message, *_rest in extract_from_file(
            "jinja2", file, {"_": None, "n_": (1, 2)}, options={"silent": "false"}
        ):
            yield (message,) if isinstance(message, str) else tuple(message)


def compiled(forms):
    return KOREAN._catalog.get((forms[0], 0) if forms[1:] else forms[0])


def placeholders(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name}


def test_every_message_has_korean_with_the_same_placeholders():
    found = {forms: compiled(forms) for forms in messages()}
    assert len(found) > 1000
    assert [forms for forms, korean in found.items() if not korean] == [], (
        "translate these, then: make translations"
    )
    assert [forms for forms, korean in found.items() if placeholders(korean) != placeholders(forms[-1])] == []


def test_the_compiled_catalogue_is_the_written_one():
    with (LOCALES / "ko" / "LC_MESSAGES" / "casewise.po").open("rb") as file:
        for message in filter(lambda message: message.id, read_po(file)):
            forms, korean = (
                (message.id, message.string[0]) if message.pluralizable else ((message.id,), message.string)
            )
            assert compiled(forms) == korean


def test_no_template_has_words_outside_the_catalogue():
    for file in (ROOT / "core").rglob("*.html"):
        text = re.sub(r"(?s)\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}|<style>.*?</style>", "", file.read_text())
        assert set(re.findall("[A-Za-z]{3,}", re.sub(r"(?s)<[^>]*>|&\w+;", " ", text))) <= {
            "casewise",
            "English",
            "Enter",
            "Esc",
        }, file


@pytest.mark.parametrize("locale", ["ko_KR.UTF-8", "ko"])
def test_the_cli_follows_the_locale_and_its_json_keys_and_exit_codes_stay(cli, monkeypatch, locale):
    files = write("a.json", passing(40)), write("b.json", passing(40) | failing(2))
    english = cli("gate", *files, "--json")
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", locale)
    korean = cli("gate", *files, "--json")
    assert (korean.code, korean.json.keys(), korean.json["cases"]) == (
        3,
        english.json.keys(),
        english.json["cases"],
    )
    assert all(re.search("[가-힣]", check["message"]) for check in korean.json["checks"])
    assert re.search("[가-힣]", cli("show", "nothing").err)


def test_a_hold_accepted_in_korean_stays_accepted_in_english(cli, monkeypatch):
    files = write("a.json", passing(40)), write("b.json", passing(40) | failing(1))
    monkeypatch.setenv("LANGUAGE", "ko")
    assert cli("accept", *files, "--check", "explained", "--reason", "괜찮습니다").code == 0
    monkeypatch.setenv("LANGUAGE", "en")
    assert cli("gate", *files).code == 0
