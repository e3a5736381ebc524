"""How each kind of personal data is masked."""

from typing import Annotated, Literal

from casewise.i18n import N_, _
from casewise.model.base import AnyCase, Written

KINDS = {
    "name": N_("Names"),
    "email": N_("E-mail addresses"),
    "phone": N_("Phone numbers"),
    "address": N_("Addresses"),
    "birth_date": N_("Birth dates"),
    "national_id": N_("National ids"),
    "plate": N_("Licence plates"),
    "card": N_("Cards and payment ids"),
    "account": N_("Accounts and user ids"),
    "order": N_("Order numbers"),
    "amount": N_("Amounts"),
    "secret": N_("Keys and passwords"),
}
PLACEHOLDER = r"\[[A-Z_]+_[0-9a-f]+\]|email[0-9a-f]+@masked\.invalid|00000000-0000-4000-8000-\w{12}"
FIRST_NUMBER, MASKED_AMOUNT = 90_000, r"(?<![\d,.])900\d\d(?!\d)"  # stand-ins for numbers count up from here
Mode = Literal["placeholder", "hash", "delete", "keep"]


def kind_title(kind: str) -> str:
    return _(KINDS[kind]) if kind in KINDS else kind


class Masking(Written):
    # By kind; the default is a placeholder.
    modes: dict[str, Annotated[Mode, AnyCase]] = {}
    # A team's own kinds, each with its regular expression.
    patterns: dict[str, str] = {}
    # Words and prices that are nobody's own, such as a product's name that looks like a person's.
    public: tuple[str, ...] = ()
    # Values that reviewers masked, known only by keyed hash.
    redacted: dict[str, str] = {}

    def mode(self, kind: str) -> Mode:
        """Keys and passwords cannot be kept."""
        mode = self.modes.get(kind, "placeholder")
        return "placeholder" if (kind, mode) == ("secret", "keep") else mode
