"""Names in Latin letters, told from other words by Faker's lists, by how common each word is, and by the words around."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

lazy from faker.providers.geo import Provider as Geo
lazy from spellchecker import SpellChecker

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
# Given names that the dictionary counts as plain words, or the atlas as places.
PEOPLE = "emily mike sean billy julian sally lily tyler gilbert vernon murray".split()
PERSON = (
    "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|aunt|uncle|cousin|niece|nephew|"
    "grand(?:son|daughter|mother|father|ma|pa)|friend|colleague|neighbou?r|flatmate|roommate|boss|my manager|(?:my|the|your) driver|patient|nurse|"
    "technician|tenant|landlord|owner|caller|passenger|contact|beneficiary|cardholder|recipient|employee|student|carer|"
    "twins|name of|(?<![a-z] )name(?=:)|(?:first |last |sur|maiden |middle )name|call(?:ing)? me|(?:someone|man|woman|lady|guy|agent) (?:called|named)|"
    "regards|sincerely|c/o|attn|love from|(?:payable|addressed|belongs|shout ?out) to|(?:spoke|speak|speaking|chatting) (?:to|with)"
)
JOINS = ("van", "von", "de", "der", "da", "del", "bin", "al")
_RUN = re.compile(
    rf"(?<![\w'’/.-])(?!L[aeo]s? |San |El ){WORD}(?:(?: (?:[A-Z]\.?|{'|'.join(JOINS)})){{0,2}} {WORD}){{0,4}}(?![\w/@]|-\w)"
)
_ONE_CASE = r"(?:[a-z]'|[A-Z]')?(?:[a-z]{3,20}|[A-Z]{3,20})"
_UNCASED = re.compile(
    rf"(?<![\w'’/.@-])(?=({_ONE_CASE})(?:[ /]({_ONE_CASE}))?(?![\w@/-]|\.\w|['’](?![sS]\b)\w))"
)
# These three announce a name. The next three only point to one, so the word itself must be likely too.
_BEFORE = re.compile(
    rf"\b(?:{PERSON})(?: is| was| will be| should be| (?:has )?changed (?:from|to))?(?: spel\w+)?[,:]?\s\Z",
    re.IGNORECASE,
)
_OF_ONES_OWN = re.compile(r"(?i)\b(?:my (?!employee|student|patient|contact)\w+|name is) \Z")
_INITIALS = re.compile(r"[a-z,] (?:[A-Z]\. |[A-Z] [A-Z] )(?:[A-Z]\. )?\Z")
_AFTER = re.compile(
    r" (?:here|speaking|again,|told me|said (?:to|that|s?he|it|I|i|you)|and I\b)"
    r"|[,/( ]{1,3}(?:DOB|born|[+(]?\d[\d ()./-]{7}|[\w.+-]{1,64}@)"
)
_INTRODUCED = re.compile(
    r"(?:\b(?:i['’]?m|it['’]?s|this is|i am|names?|under|tell|told|ask(?:ed)?(?: for)?|thank(?:s| you)?|thx|cheers|hi(?:ya)?|"
    r"hello|hey|bye|morning|sorry|signed)[,!]? |(?:thanks|cheers|best)[,!]?\n)\Z",
    re.IGNORECASE,
)
_SPOKEN_OF = re.compile(
    r"[^\n\0]{0,60}?\b(?i:s?he|his|her|him)\b|[ \w]{0,16}, who\b| (?:from \w+ )?(?:said|asked|told|sent|picked)\b"
)
_ADDRESSED = re.compile(r"\b[a-z]+, \Z|\b(?:Thanks|Sorry|Yes|No|Sure|Okay), \Z")  # with a stop after the name
_PAIRED = re.compile(rf"(?=\b({WORD})(?: (?:and|&|n?or)|,(?= {WORD}(?:,| and))) ({WORD})\b)")
_BESIDE = ("with ", "from ", "and ", "not ", "for ")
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
        def people(locales: list[str], part: str) -> set[str]:
            return {
                *_listed(f"person.{locale}", f"{part}_names", f"{part}_romanized_names") for locale in locales
            }

        self._spelling = SpellChecker()
        counts = dict(self._spelling.word_frequency.items())
        self.given, self.family = people(ENGLISH, "first"), people(ENGLISH + OTHERS, "last") | set(JOINS)
        self.names = self.given | self.family | people(OTHERS, "first")
        self.things = counts.keys() - self.names  # the rare ones are mostly places, makes and jargon
        self.places = _listed("address.en_US", "states", "countries")
        self.places |= {place[2].lower() for place in Geo.land_coords}
        self.plain = {
            w for w, count in counts.items() if count >= (PLAIN_THOUGH_A_NAME if w in self.names else PLAIN)
        }
        self.plain |= {word.lower() for word in NOT_NAMES}
        self.plain, self.places = self.plain.difference(PEOPLE), self.places.difference(PEOPLE)
        self.things |= self.places | set(THINGS)
        rarer = {name for name in people(OTHERS, "first") if name[3:] and counts.get(name, 0) < PLAIN}
        self.usual = {name for name in self.given | rarer if name[2:]} - self.plain - self.things

    def is_plain(self, word: str) -> bool:
        return word.rpartition("-")[2] in self.plain

    def could_be(self, word: str) -> bool:
        """On a list of names, or in no dictionary."""
        return not self.is_plain(word) and word not in self.things

    def is_strange(self, word: str) -> bool:
        """Long enough to tell that it is no slip of the finger for any word."""
        return bool(word[4:]) and self.plain.isdisjoint(self._spelling.edit_distance_1(word))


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
    is_announced = _BEFORE.search(before) or _INITIALS.search(before)
    if " ".join(words) in known.places and not is_announced:
        return 0
    is_given = first in known.given and first.title() not in NOT_NAMES
    # A plain word such as Hope can be a name only where its capital is not the sentence's.
    is_marked = is_given and re.search(r"[a-z,] \Z", before)
    is_addressed = _ADDRESSED.search(before) and after[:1] in ".,!?\n"
    is_name: object
    if is_announced or (_AFTER.match(after) and (not is_thing or first in known.usual)):
        is_name = not known.is_plain(first) or is_marked or (is_given and words[1:])
    elif len(run) == 1 and (is_addressed or _INTRODUCED.search(before)):
        is_name = known.could_be(first) or is_marked
    elif len(run) == 1 and _SPOKEN_OF.match(after):
        is_subject = is_marked or (is_given and re.match(r" \w+ (?:his|her)\b", after))
        is_name = not is_thing and (known.could_be(first) or (is_subject and first not in known.things))
    elif len(words) == 1:
        is_name = first in known.usual and len(run) == 1 and not is_thing
    else:
        is_thing = is_thing or (first not in known.names and not known.things.isdisjoint([first, last]))
        is_surname = last in known.family or not known.is_plain(last)
        is_name = not is_thing and (
            first in known.usual or ((is_given or not known.is_plain(first)) and is_surname)
        )
    return len(words) if is_name else 0


def _uncased_size(first: str, second: str, before: str, after: str) -> int:
    """With no capitals to go by, it takes a cue and a listed or strange word, or a usual name and a rare word."""
    known, is_announced = _Words(), _BEFORE.search(before)
    is_signed = before.endswith(("- ", ". ", "! ", "? ", "\n")) and after[:1] in ("", "\n")
    is_cued = bool(is_announced or _INTRODUCED.search(before) or is_signed)
    if first in known.usual:
        is_told_of = _AFTER.match(after) or _SPOKEN_OF.match(after) or after.startswith(" and ")
        is_full = second and not known.is_plain(second) and (first[3:] or is_cued)
        return 2 if is_full else int(bool(is_cued or is_told_of or before.endswith(_BESIDE)))
    words = [first, second] if second and known.could_be(second) else [first]
    is_strange = is_announced and (words[1:] or _OF_ONES_OWN.search(before)) and known.is_strange(first)
    return len(words) if is_strange or (is_cued and not known.names.isdisjoint(words)) else 0


def _capitalised(text: str) -> Iterator[tuple[int, str]]:
    for match in _RUN.finditer(text):
        run, at = match[0].split(" "), match.start()
        while run:
            if size := _name_size(run, *_around(text, at, match.end())):
                yield at, " ".join(run[:size]).removesuffix("'s")
            at += len(" ".join(run[: size or 1])) + 1
            del run[: size or 1]


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - 30) : start], text[end : end + 80]


def could_be_a_name(text: str) -> bool:
    return bool(re.fullmatch(f"{WORD}( {WORD})?", text)) and _Words().could_be(text.split()[0].lower())


def english_names(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place."""
    yield from (found := list(_capitalised(text)))
    parts = {*name.split() for _at, name in found}
    for pair in _PAIRED.finditer(text) if parts else ():
        for known, other in ((1, 2), (2, 1)):
            if pair[known] in parts and pair[other] not in parts and _Words().could_be(pair[other].lower()):
                yield pair.start(other), pair[other]
    for match in _UNCASED.finditer(text):
        if _Words().could_be(first := match[1].lower()):
            size = _uncased_size(first, (match[2] or "").lower(), *_around(text, *match.span(1)))
            yield from ((match.start(n), match[n]) for n in range(1, size + 1))
