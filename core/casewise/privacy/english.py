"""Names in Latin letters, told from other words by Faker's lists, by how common each word is, and by the words around."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from casewise.privacy.names import NOT_NAMES, WORD

ENGLISH = "en_US en_GB en_IE en_NZ en_IN en_PK en_KE en_NG es_MX ja_JP".split()
OTHERS = "en de_DE es_ES fr_FR it_IT nl_NL pl_PL pt_BR sv_SE tr_TR zh_CN ga_IE ig_NG yo_NG zu_ZA".split()
# A word is plain from this count in the spelling dictionary. A name has a count too, so for one it takes more.
PLAIN, PLAIN_THOUGH_A_NAME = 200, 7_500
# Given names that, by themselves, are more often a month, a place, a make or a colour.
THINGS = """april june august summer autumn austin charlotte dallas denver orlando phoenix houston sydney paris victoria florence
    chelsea adelaide alberta carolina savannah brooklyn aurora madison jackson lincoln preston eugene kent asia alexa siri claude
    max mercedes sierra kia dell amber jade ivory olive ruby pearl ginger crystal sage hazel violet basil jasmine
    january sunday monday friday memphis dayton ford delta hilton""".split()
PERSON = (
    "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|aunt|uncle|cousin|niece|nephew|baby|"
    "grand(?:son|daughter|mother|father|ma|pa)|friend|colleague|neighbou?r|flatmate|roommate|boss|manager|driver|patient|nurse|"
    "technician|engineer|tenant|landlord|owner|caller|passenger|guest|contact|beneficiary|cardholder|recipient|employee|student|carer|"
    "name of|(?:first |last |sur|maiden |middle )name|call(?:ing)? me|(?:someone|man|woman|lady|guy|agent) (?:called|named)|"
    "regards|sincerely|c/o|attn|love from|(?:payable|addressed|belongs|shout ?out) to|(?:spoke|speak|speaking|chatting) (?:to|with)"
)
JOINS = ("van", "von", "de", "der", "da", "del", "bin", "al")
_RUN = re.compile(
    rf"(?<![\w'’/.-])(?!L[aeo]s? |San |El ){WORD}(?:(?: (?:[A-Z]\.?|{'|'.join(JOINS)})){{0,2}} {WORD}){{0,4}}(?![\w/@]|-\w)"
)
_ONE_CASE = r"(?:[a-z]'|[A-Z]')?(?:[a-z]{3,20}|[A-Z]{3,20})"
_UNCASED = re.compile(rf"(?<![\w'’/.@-])(?=({_ONE_CASE})(?:[ /]({_ONE_CASE}))?(?![\w@/'’-]|\.\w))")
# What stands beside a person's name and seldom beside a thing's; and what stands beside either, but no common word.
_BEFORE = re.compile(
    rf"\b(?:{PERSON})(?: is| was| will be| should be| (?:has )?changed (?:from|to))?(?: spel\w+)?[,:]?\s\Z|[a-z,] (?-i:(?:[A-Z]\. |[A-Z] [A-Z] )(?:[A-Z]\. )?)\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r" (?:here|speaking|again,|told me|said (?:to|that|s?he|it|I|i|you)|and I\b)"
    r"|[,/( ]{1,3}(?:DOB|born|[+(]?\d[\d ()./-]{7}|[\w.+-]{1,64}@)"
)
_INTRODUCED = re.compile(
    r"(?:\b(?:i['’]?m|it['’]?s|this is|i am|names?|under|tell|told|ask(?:ed)?(?: for)?|thank(?:s| you)?|thx|cheers|hi(?:ya)?|"
    r"hello|hey|bye|morning|sorry|signed)[,!]? |(?:[\n ]- ?|(?:thanks|cheers|best)[,!]?\n))\Z",
    re.IGNORECASE,
)
_SPOKEN_OF = re.compile(
    r"[^\n\0]{0,60}?\b(?i:s?he|his|her|him)\b|[ \w]{0,16}, who\b| (?:from \w+ )?(?:said|asked|told|sent|picked)\b"
)
_AND_BEFORE, _AND_AFTER = (
    re.compile(rf"\b({WORD}) (?:and|&|n?or) \Z"),
    re.compile(rf" (?:and|&|n?or) ({WORD})\b"),
)
_OF_A_THING = re.compile(
    r"\b(?:San|Santa|L[aeo]s?|El|St\.?|Saint|Fort|Lake|Mount|Port|New|[Tt]he|[Aa]n?|[Mm]y|[Yy]our|[Oo]ur|in|at|near) \Z"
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
        rarer = {name for name in people(OTHERS, "first") if name[3:] and counts.get(name, 0) < PLAIN}
        self.usual = (
            {name for name in self.given | rarer if name[2:]} - self.plain - self.places - set(THINGS)
        )

    def is_plain(self, word: str) -> bool:
        return word.rpartition("-")[2] in self.plain

    def could_be(self, word: str) -> bool:
        """On a list of names, or in no dictionary."""
        return not self.is_plain(word) and word not in self.things and word not in self.places


def _name_size(run: list[str], before: str, after: str) -> int:
    """How many words at the start of a run of capitalised ones are a name."""
    known, words = _Words(), [word.lower().removesuffix("'s") for word in run]
    plain = (
        i
        for i, word in enumerate(words)
        if i and word[2:] and known.is_plain(word) and word not in known.family
    )
    # A given name and one more word are a full name, whatever that word means.
    words = words if len(words) == 2 and words[0] in known.usual else words[: next(plain, None)]
    first, last, is_thing = words[0], words[-1], bool(_OF_A_THING.search(before))
    is_announced, is_inside = _BEFORE.search(before), re.search(r"[a-z,] \Z", before)
    if " ".join(words) in known.places and not is_announced:
        return 0
    is_given = first in known.given and first.title() not in NOT_NAMES
    is_addressed = (
        before.endswith(", ") and after[:1] in ".,!?" and not re.search(r"(?:[A-Z]\w+|\d\w*|\]), \Z", before)
    )
    if is_announced or (_AFTER.match(after) and not is_thing):
        is_name = not known.is_plain(first) or (is_given and bool(is_inside or words[1:]))
    elif len(run) == 1 and (
        is_addressed or _INTRODUCED.search(before) or (_SPOKEN_OF.match(after) and not is_thing)
    ):
        is_name = (is_given and bool(is_inside)) or known.could_be(first)
    elif len(words) == 1:
        is_name = first in known.usual and len(run) == 1 and not is_thing
    else:
        is_thing = is_thing or (first not in known.names and not known.things.isdisjoint([first, last]))
        could_be = is_given or not known.is_plain(first)
        is_name = not is_thing and (
            first in known.usual or (could_be and (last in known.family or not known.is_plain(last)))
        )
    return len(words) if is_name else 0


def _uncased_size(first: str, second: str | None, before: str, after: str) -> int:
    """With no capitals to go by, it takes two words that could each be a name, or one and a cue."""
    known = _Words()
    is_cued = _BEFORE.search(before) or _INTRODUCED.search(before)
    if (
        second
        and not known.is_plain(second)
        and (first in known.usual or (is_cued and known.could_be(second)))
    ):
        return 2
    if first in known.usual:
        return int(
            bool(
                is_cued
                or _AFTER.match(after)
                or _SPOKEN_OF.match(after)
                or before.endswith(("with ", "from ", "and "))
            )
        )
    return int(bool(_BEFORE.search(before) or (is_cued and first in known.names)) and first not in THINGS)


def english_names(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place."""

    def around(start: int, end: int) -> tuple[str, str]:
        return text[max(0, start - 30) : start], text[end : end + 80]

    for match in _RUN.finditer(text):
        run, at = match[0].split(" "), match.start()
        while run:
            if size := _name_size(run, *around(at, match.end())):
                yield at, (name := " ".join(run[:size]).removesuffix("'s"))
                before, after = around(at, at + len(name))
                for other, start in (
                    (_AND_BEFORE.search(before), at - len(before)),
                    (_AND_AFTER.match(after), at + len(name)),
                ):
                    if other and _Words().could_be(other[1].lower()):
                        yield start + other.start(1), other[1]
            at += len(" ".join(run[: size or 1])) + 1
            del run[: size or 1]
    for match in _UNCASED.finditer(text):
        if _Words().could_be(first := match[1].lower()):
            size = _uncased_size(first, match[2] and match[2].lower(), *around(*match.span(1)))
            yield from ((match.start(n), match[n]) for n in range(1, size + 1))
