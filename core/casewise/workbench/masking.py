"""The workspace's masking: its settings and key, what it finds in a dataset, and masking a missed value."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

from casewise.analysis.pinning import expects_the_unseen
from casewise.analysis.words import STAND_IN
from casewise.errors import CasewiseError
from casewise.formats.identity import CONTENT_ID
from casewise.formats.written import validate
from casewise.grading.patterns import Pattern, search
from casewise.i18n import _
from casewise.memory import remembered
from casewise.model.base import plain
from casewise.model.case import Case, Dataset
from casewise.model.masking import KINDS, PLACEHOLDER, Masking, kind_title
from casewise.privacy.amounts import amounts_in
from casewise.privacy.masker import Masker
from casewise.privacy.things import mask_case
from casewise.store import redaction, versions
from casewise.store.database import Session
from casewise.store.tables import TraceRow
from casewise.wording import clip, listing, unknown
from casewise.workbench import audit, library
from casewise.workbench.items import policies_in, vault_of
from casewise.workbench.keys import masking_key
from casewise.workbench.workspace import Workspace

KIND = "masking"
_OF_A_PERSON = re.compile(rf"{PLACEHOLDER}|\b(?:[Mm]y|balance|owe|salary|[제내])\b|잔[액고]|미납|급여")
Choice = Literal["mask", "keep"]


def settings_in(db: Session) -> Masking:
    row = versions.version_of(db, KIND, "")
    return Masking.model_validate_json(row.body) if row else Masking()


def masking_settings(ws: Workspace) -> Masking:
    with ws.reading() as db:
        return settings_in(db)


def save_masking(ws: Workspace, settings: Masking) -> int:
    for name, pattern in settings.patterns.items():
        if search(validate(Pattern, pattern, name), ""):
            raise CasewiseError(_("The pattern “{name}” fits any text. Make it narrower.", name=name))
        if not re.fullmatch(r"[A-Za-z_]{1,30}", name):
            raise CasewiseError(_("A pattern's name takes letters and underscores, not “{name}”.", name=name))
    for kind in settings.modes.keys() - KINDS.keys() - settings.patterns.keys():
        raise CasewiseError(unknown(kind, KINDS))
    with ws.writing("lead") as db:
        body = settings.model_copy(update={"redacted": settings_in(db).redacted}).model_dump_json()
        return library.save(ws, db, KIND, "", body)


def maskers(ws: Workspace, db: Session) -> Callable[..., Masker]:
    """Makes a masker for each trace, from its vault if it has one."""
    settings, key = settings_in(db), masking_key(ws, db)
    return partial(Masker, settings, key, public=public_amounts(db, settings))


def public_amounts(db: Session, settings: Masking) -> set[str]:
    """Those that a lead has listed, or that a business policy states."""
    stated = (version.text for policy in policies_in(db).values() for version in policy.versions)
    return amounts_in("\n".join([*settings.public, *stated]))


def never_mask(ws: Workspace, values: Sequence[str]) -> None:
    settings = masking_settings(ws)
    save_masking(ws, settings.model_copy(update={"public": (*settings.public, *values)}))


def typed_text(ws: Workspace, db: Session, text: str) -> str:
    return maskers(ws, db)().mask(text.strip().replace("\0", "")) if text.strip() else ""


def typed_case(ws: Workspace, db: Session, trace_id: str, case: Case) -> Case:
    """Masked as its trace was. An amount that a reviewer types is meant."""
    settings, vault = settings_in(db), vault_of(db.get_one(TraceRow, trace_id))
    settings.modes["amount"] = "keep"
    return mask_case(case, Masker(settings, masking_key(ws, db), vault))


def scanned(ws: Workspace, db: Session, dataset: Dataset, choice: Choice | None) -> tuple[Dataset, list[str]]:
    """Secrets are always masked. Other findings stop the import until the user chooses, but for amounts alone."""
    settings, key = settings_in(db), masking_key(ws, db)
    secrets_only = Masking(modes=dict.fromkeys(KINDS, "keep"), redacted=settings.redacted)
    public, unseen = public_amounts(db, settings), []
    cases, found, examples = [], Counter[str](), dict[str, str]()
    for case in dataset.cases:
        masker = Masker(secrets_only if choice == "keep" else settings, key, public=public)
        masked = mask_case(case, masker)
        if masked is not case and (prices := _prices_asked_for(case, masked)):
            masker = Masker(masker.settings, key, public=public | prices)
            masked = mask_case(case, masker)
        cases.append(masked if choice or masked is case else mask_case(case, Masker(secrets_only, key)))
        found += masker.found
        if cases[-1] is not case and expects_the_unseen(cases[-1]):
            unseen.append(case.id if case.holdout else cases[-1].question)
        for kind, value in masker.examples.items():
            shown = clip(value, 40) if CONTENT_ID.fullmatch(case.id) else f"{case.id}: {clip(value, 40)}"
            examples.setdefault(kind, case.id if case.holdout else shown)
    if not choice and (personal := [kind for kind in found if kind not in ("secret", "amount", "redacted")]):
        lines = [f"{kind_title(kind)}: {found[kind]:,} ({examples.get(kind)})" for kind in personal]
        options = "" if ws.remote else " (--mask, --keep)"
        advice = _(
            "This seems to hold personal data. Choose to mask it, or to keep it if it is made up or your own."
        )
        raise CasewiseError("\n".join([advice + options, *lines]))
    masked_kinds = {kind: count for kind, count in found.items() if choice or kind != "amount"}
    notices = [counts_line(masked_kinds)] * bool(masked_kinds)
    if unseen:
        notices.append(
            _(
                "These now expect a masked value that the agent is never shown. Edit them: {ids}",
                ids=listing(unseen, 5),
            )
        )
    return dataset.model_copy(update={"cases": cases}), notices


def _prices_asked_for(case: Case, masked: Case) -> set[str]:
    """In a case that speaks of nobody, the amounts in its answer: an agent could never come up with their stand-ins."""
    is_personal = STAND_IN.search(masked.given) or _OF_A_PERSON.search(
        f"{case.question} {masked.reference_answer}"
    )
    return set() if is_personal or not expects_the_unseen(masked) else amounts_in(case.reference_answer or "")


def counts_line(found: Mapping[str, int]) -> str:
    counts = ", ".join(f"{kind_title(kind)} {count:,}" for kind, count in found.items())
    return _("Places masked: {counts}.", counts=counts) if counts else _("Nothing needed masking.")


def redact(ws: Workspace, value: str) -> int:
    """Mask a value wherever it is stored, and in all that comes later. Returns how many rows held it."""
    value = plain(value)
    if len(value) < (3 if value.isascii() else 2):
        raise CasewiseError(_("That is too short to mask everywhere."))
    before = "(?<![A-Za-z0-9])" if value[0].isascii() else ""
    after = "(?![A-Za-z0-9])" if value[-1].isascii() else ""
    pattern = re.compile(before + re.escape(value) + after, re.IGNORECASE)
    with ws.writing("review") as db:
        settings, entry = settings_in(db), maskers(ws, db)().entry(value.lower())
        told = settings.redacted.setdefault(entry, f"redacted [REDACTED_{len(settings.redacted) + 1}]")
        changed = redaction.rewrite(db, value, partial(pattern.sub, told.partition(" ")[2]))
        library.save(ws, db, KIND, "", settings.model_dump_json())
        audit.record(ws, db, "redacted", ", ".join(changed), str(changed.total()))
    remembered.clear()
    redaction.erase_leftovers(ws.database, list(changed))
    return changed.total()
