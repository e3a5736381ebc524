"""Two texts word by word, and two trajectories step by step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

lazy from rapidfuzz.distance import Indel

from casewise.model.base import canonical
from casewise.model.event import Event, Step, steps_of

DIFFED_WORDS = 20_000  # the cost of a diff grows with the square; past this the rest is left unmarked


class Piece(NamedTuple):
    text: str
    changed: bool


def word_diff(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    """Each text in pieces, with what the other lacks marked. Texts with little in common are left unmarked."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (before, after))
    keys = [[word.rstrip() for word in words[:DIFFED_WORDS]] for words in (old, new)]
    if Indel.normalized_similarity(*keys) < 0.3 and len(old) + len(new) > 12:
        return [Piece(before, False)], [Piece(after, False)]
    left, right = [], []
    for op in Indel.opcodes(*keys):
        left.append(Piece("".join(old[op.src_start : op.src_end]), op.tag != "equal"))
        right.append(Piece("".join(new[op.dest_start : op.dest_end]), op.tag != "equal"))
    left.append(Piece("".join(old[DIFFED_WORDS:]), False))
    right.append(Piece("".join(new[DIFFED_WORDS:]), False))
    return [piece for piece in left if piece.text], [piece for piece in right if piece.text]


@dataclass(frozen=True)
class StepPair:
    before: Step | None
    after: Step | None

    @property
    def step(self) -> Step:
        return next(step for step in (self.before, self.after) if step)

    @property
    def difference(self) -> str | None:
        """`dropped`, `added`, `arguments` or `reply`. What the model says between calls is no difference."""
        before, after = self.before, self.after
        if self.step.event.type == "model_called":
            return None
        if not before or not after:
            return "dropped" if before else "added"
        if canonical(before.event.input) != canonical(after.event.input):
            return "arguments"
        replies = [canonical([step.output, step.error, step.event.granted]) for step in (before, after)]
        return "reply" if replies[0] != replies[1] else None


def shown_steps(events: Sequence[Event] | None) -> list[Step]:
    """The steps worth a row: not the start and the end, nor a model call that records nothing."""
    return [
        step
        for step in steps_of(events or [])
        if step.event.type not in ("run_started", "run_finished")
        and (step.event.type != "model_called" or step.event.input or step.output or step.error)
    ]


def align_steps(before: Sequence[Event] | None, after: Sequence[Event] | None) -> list[StepPair]:
    old, new = shown_steps(before), shown_steps(after)
    keys = [
        [(s.event.type, s.event.type != "model_called" and s.name) for s in steps] for steps in (old, new)
    ]
    pairs: list[StepPair] = []
    i = j = 0
    for block in Indel.opcodes(*keys).as_matching_blocks():
        pairs += [StepPair(step, None) for step in old[i : block.a]]
        pairs += [StepPair(None, step) for step in new[j : block.b]]
        i, j = block.a + block.size, block.b + block.size
        pairs += map(StepPair, old[block.a : i], new[block.b : j], strict=True)
    return pairs
