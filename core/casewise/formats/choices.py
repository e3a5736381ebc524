"""Which column holds a field, as a person says it."""

from casewise.errors import CasewiseError
from casewise.i18n import _


def column_choices(given: list[str] | None) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given or []]
    if wrong := [field for field, equals, _column in pairs if not equals]:
        raise CasewiseError(_("Write --map as FIELD=COLUMN, not “{value}”.", value=wrong[0]))
    choices: dict[str, str] = {}
    for field, _equals, column in pairs:
        if choices.setdefault(field.strip(), column) != column:
            raise CasewiseError(_("--map gives “{name}” two columns. It can have one.", name=field.strip()))
    return choices
