"""Names in Latin letters, told from other words by Faker's lists of people and places, and by how common each word is."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from casewise.privacy.names import NOT_NAMES, WORD

ENGLISH = "en_US en_GB en_IE en_NZ en_IN en_PK en_KE en_NG es_MX ja_JP".split()
OTHERS = "en de_DE es_ES fr_FR it_IT nl_NL pl_PL pt_BR sv_SE tr_TR zh_CN".split()
# A word is plain from this count in the spelling dictionary. A name has a count too, so for one it takes more.
PLAIN, PLAIN_THOUGH_A_NAME = 200, 7_500
# Given names that, by themselves, are more often a month, a place, a make or a colour.
THINGS = """april june august summer autumn austin charlotte dallas denver orlando phoenix houston sydney paris victoria florence
    chelsea adelaide alberta carolina savannah brooklyn aurora madison jackson lincoln preston eugene kent asia alexa siri claude
    max mercedes sierra kia dell amber jade ivory olive ruby pearl ginger crystal sage hazel violet basil jasmine""".split()
PERSON = (
    "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|friend|colleague|neighbou?r|patient|nurse|tenant|owner|"
    "caller|passenger|contact|beneficiary|cardholder|recipient|employee|student|carer|name of|(?:first |last |sur)name|call me|regards|sincerely|(?:payable|addressed|spoke) to"
)
JOINS = ("van", "von", "de", "der", "da", "del", "bin", "al")
_RUN = re.compile(
    rf"(?<![\w'’/.-])(?!L[aeo]s? |San |El ){WORD}(?:(?: (?:[A-Z]\.?|{'|'.join(JOINS)})){{0,2}} {WORD}){{0,4}}(?![\w/@]|-\w)"
)
_UNCASED = re.compile(
    r"(?<![\w'’/.@-])(?=([a-z]{3,20}|[A-Z]{3,20})(?: ([a-z]{3,20}|[A-Z]{3,20}))?(?![\w@/-]|\.\w))"
)
_BEFORE = re.compile(
    rf"\b(?:{PERSON})(?: is| was| will be| should be)?[,:]?\s\Z|[a-z,] (?-i:[A-Z])\. \Z", re.IGNORECASE
)
_INTRODUCED = re.compile(rf"\b(?:i['’]?m|it['’]?s|this is|i am|names?|with|{PERSON}) \Z", re.IGNORECASE)
_AFTER = re.compile(r" here\b|[,/( ]{1,3}(?:DOB|born|[+(]?\d[\d ().-]{8}|[\w.+-]{1,64}@)")
_OF_A_THING = re.compile(
    r"\b(?:San|Santa|L[aeo]s?|El|St\.?|Saint|Fort|Lake|Mount|Port|New|[Tt]he|[Aa]n?|[Mm]y|[Yy]our|in|at|near) \Z"
)


def _listed(topic: str, *names: str) -> set[str]:
    provider = import_module(f"faker.providers.{topic}").Provider
    lists = (getattr(provider, name, ()) for name in names)
    return {word.lower() for words in lists if not isinstance(words, property) for word in words}


@cache
class _Words:
    def __init__(self) -> None:
        from faker.providers.geo import Provider as Geo
        from spellchecker import SpellChecker

        def people(locales: list[str], part: str) -> set[str]:
            return {
                name
                for locale in locales
                for name in _listed(f"person.{locale}", f"{part}_names", f"{part}_romanized_names")
            }

        counts = dict(SpellChecker().word_frequency.items())
        self.given, self.family = people(ENGLISH, "first"), people(ENGLISH + OTHERS, "last") | set(JOINS)
        self.names = self.given | self.family | people(OTHERS, "first")
        self.things = counts.keys() - self.names  # the rare ones are mostly places, makes and jargon
        self.places = _listed("address.en_US", "states", "countries")
        self.places |= {place[2].lower() for place in Geo.land_coords}
        self.plain = {
            w for w, count in counts.items() if count >= (PLAIN_THOUGH_A_NAME if w in self.names else PLAIN)
        }
        self.plain |= {word.lower() for word in NOT_NAMES}
        self.usual = {name for name in self.given if len(name) > 2} - self.plain - self.places - set(THINGS)

    def is_plain(self, word: str) -> bool:
        return word.rpartition("-")[2] in self.plain


def _name_size(run: list[str], before: str, after: str) -> int:
    """How many words at the start of a run of capitalised ones are a name."""
    known, words = _Words(), [word.lower().removesuffix("'s") for word in run]
    plain = (
        i
        for i, word in enumerate(words)
        if i and word[2:] and known.is_plain(word) and word not in known.family
    )
    words = words[: next(plain, None)]
    first, last, is_thing = words[0], words[-1], bool(_OF_A_THING.search(before))
    is_announced = _BEFORE.search(before)
    if " ".join(words) in known.places and not is_announced:
        return 0
    if is_announced or _AFTER.match(after):
        is_name = (
            first in known.usual or not known.is_plain(first) or (len(words) > 1 and first in known.given)
        )
    elif len(words) == 1:
        is_name = first in known.usual and len(run) == 1 and not is_thing
    else:
        is_thing = is_thing or (first not in known.names and not known.things.isdisjoint([first, last]))
        could_be = first in known.given or not known.is_plain(first)
        is_name = not is_thing and (first in known.usual or (could_be and not known.is_plain(last)))
    return len(words) if is_name else 0


def english_names(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place. With no capitals to go by, it takes a usual given name and a rare word or an introduction."""
    for match in _RUN.finditer(text):
        run, at = match[0].split(" "), match.start()
        while run:
            if size := _name_size(run, text[max(0, at - 30) : at], text[match.end() : match.end() + 80]):
                yield at, " ".join(run[:size]).removesuffix("'s")
            at += len(" ".join(run[: size or 1])) + 1
            del run[: size or 1]
    words = re.findall("[a-z]{3,}", text.lower())
    if not words or (known := _Words()).usual.isdisjoint(words):
        return
    for match in _UNCASED.finditer(text):
        if match[1].lower() in known.usual:
            if match[1][3:] and match[2] and match[2].lower() not in known.plain:
                yield match.start(), f"{match[1]} {match[2]}"
            elif _INTRODUCED.search(text[max(0, match.start() - 30) : match.start()]):
                yield match.start(), match[1]
