"""Who is acting, and what each role may do."""

from typing import Literal, get_args

from casewise.model.base import Model

Role = Literal["viewer", "reviewer", "analyst", "lead", "application"]
Right = Literal["read", "send_traces", "review", "analyse", "lead"]

RIGHTS: dict[Role, tuple[Right, ...]] = {
    "viewer": ("read",),
    "reviewer": ("read", "send_traces", "review"),
    "analyst": ("read", "send_traces", "analyse"),
    "lead": get_args(Right),
    "application": ("send_traces",),  # of a limited token, never of a person
}


class User(Model):
    name: str
    roles: tuple[Role, ...] = ()

    def may(self, right: Right) -> bool:
        return any(right in RIGHTS[role] for role in self.roles)
