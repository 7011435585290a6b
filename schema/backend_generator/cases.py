"""Turns what a tool did with some calls of an overload into the cases of a backend file.

The last case is what happened to most calls. Those before it are the simplest conditions on a call's facts that pick
out the exceptions. Where a fact matters, a value of it that no call had matches no case, and calls that no fact tells
apart get a case that says so; fxport then warns that it cannot tell.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

from .tracing import Observation

Case = dict[str, Any]
When = dict[str, list[str]]
Takes = Callable[[str], bool]

MOST_FACTS = 3
MIXED = "some such calls get through and others do not"
COMPLEX = ["c32", "c64", "c128"]
FAMILIES = (["f16", "bf16"], ["f16", "bf16", "f32", "f64"], ["i8", "i16", "i32"], ["i32", "i64"], COMPLEX)
# Where two facts explain the same, the earlier is the likelier cause.
ASPECTS = ("", "axis", "dynamic", "kind", "lone", "empty", "rank", "length", "complex")


def is_bookkeeping(op: str) -> bool:
    """It computes nothing, so no backend is asked for it."""
    return op == "operator.getitem" or op.startswith(("aten._assert_", "aten.sym_constrain_range"))


def ops_of(seen: Observation) -> set[str]:
    return {op for op, _ in seen.steps if not is_bookkeeping(op)}


def verdict(seen: Observation, takes: Takes) -> str:
    if seen.failure or not all(map(takes, ops_of(seen))):
        return "fails"
    return "fixes" if seen.fixes_a_size else "doubtful" if seen.doubt else "passes"


def leaf(op: str, calls: list[Observation], takes: Takes) -> Case:
    verdicts = {verdict(seen, takes) for seen in calls}
    if len(verdicts) > 1:
        return {"unsure": MIXED}
    if verdicts == {"fixes"}:
        return {"unsure": "its decomposition may fix a dynamic size"}
    if verdicts == {"doubtful"}:
        return {"unsure": calls[0].doubt}
    each = [ops_of(seen) for seen in calls if seen.steps or not seen.failure] or [set()]
    always, ever = set.intersection(*each), set.union(*each)
    if verdicts == {"fails"} and all(map(takes, always)):
        lacking = [[step for step in sorted(ops_of(seen)) if not takes(step)] for seen in calls]
        reasons = [f"it needs {ops[0]}" if ops else seen.failure for seen, ops in zip(calls, lacking)]
        return {"fails": Counter(reasons).most_common(1)[0][0]}
    if always == {op} and verdicts == {"fails"} or ever == {op}:
        return {}
    return {"into": sorted(always)} | ({"sometimes": sorted(ever - always)} if ever - always else {})


class Table:
    """Sets of calls are masks, with a bit for each call."""

    def __init__(self, calls: list[Observation]) -> None:
        self.calls = calls
        masks: dict[str, dict[str, int]] = {}
        for index, seen in enumerate(calls):
            for fact, value in seen.facts.items():
                masks.setdefault(fact, {})[value] = masks.get(fact, {}).get(value, 0) | 1 << index
        self.masks = {fact: values for fact, values in masks.items() if len(values) > 1}

    def where(self, holds: Callable[[Observation], bool]) -> int:
        return sum(1 << index for index, seen in enumerate(self.calls) if holds(seen))

    def members(self, mask: int) -> list[Observation]:
        return [seen for index, seen in enumerate(self.calls) if mask >> index & 1]

    def covered(self, when: When) -> int:
        masks = (sum(self.masks[fact].get(value, 0) for value in values) for fact, values in when.items())
        return functools.reduce(operator.and_, masks, (1 << len(self.calls)) - 1)

    def widened(self, when: When, wanted: int, others: int) -> When:
        for fact in when:
            for value in sorted(self.masks[fact]):
                wider = when | {fact: sorted({*when[fact], value})}
                gained = self.covered(wider) & ~self.covered(when)
                when = wider if gained & wanted and not gained & others else when
        return when

    def explanation(self, wanted: int, others: int) -> When:
        """The condition that holds for the most of `wanted`, the first for one, and for none of `others`."""
        seed = self.members(wanted)[0].facts
        groups = (facts for count in range(1, MOST_FACTS + 1) for facts in itertools.combinations(self.masks, count))
        found: list[When] = []
        for facts in groups:
            when = {fact: [seed[fact]] for fact in facts}
            if not any(set(known) <= set(facts) for known in found) and not self.covered(when) & others:
                found.append(when)
        wide = [self.widened(when, wanted, others) for when in found]
        return max(wide, key=lambda when: (self.covered(when) & wanted).bit_count() - oddness(when), default={})

    def with_relatives(self, fact: str, values: list[str]) -> list[str]:
        """A dtype that was not tried goes with its family, if that agrees."""
        others = set(self.masks[fact]) - set(values)
        agreeing = [family for family in FAMILIES if set(family) & set(values) and not set(family) & others]
        return sorted({*values, *(dtype for family in agreeing for dtype in family)})


def oddness(when: When) -> float:
    """How likely it is that the condition fits by accident."""
    return sum(1 + 0.1 * ASPECTS.index(fact.partition(".")[2]) + 0.05 * fact.startswith("result") for fact in when)


def is_edge(fact: str, values: list[str]) -> bool:
    """Whether these values are special, so that they cast no doubt on any that were not tried."""
    return set(values) <= ({"0", "none"} if fact.endswith((".rank", ".length")) else {"symbolic", "none"})


def exceptions_and_rule(op: str, calls: list[Observation], takes: Takes) -> list[Case]:
    table = Table(calls)
    verdicts: dict[str, set[str]] = {}
    for seen in calls:
        verdicts.setdefault(str(seen.facts), set()).add(verdict(seen, takes))

    def kind(seen: Observation) -> str:
        return "+".join(sorted(verdicts[str(seen.facts)]))

    (usual, _), *rarer = Counter(map(kind, calls)).most_common()
    if "+" in usual:  # the facts do not decide, so any that seem to are an accident
        return [{"unsure": MIXED}]
    left = table.where(lambda seen: True)
    cases: list[Case] = []
    for rare, _ in reversed(rarer):
        alike = table.where(lambda seen, rare=rare: kind(seen) == rare)  # type: ignore[misc]
        while left & alike:
            when = table.explanation(left & alike, left & ~alike)
            if not when:
                return [*cases, {"unsure": MIXED}]
            members = table.members(table.covered(when) & left)
            left &= ~table.covered(when)
            wide = {fact: table.with_relatives(fact, values) for fact, values in when.items()}
            cases.append({"when": wide} | leaf(op, members, takes))
    doubted = {fact for case in cases for fact, values in case["when"].items() if not is_edge(fact, values)}
    tried = {fact: table.with_relatives(fact, list(table.masks[fact])) for fact in sorted(doubted)}
    tried = {fact: values for fact, values in tried.items() if not fact.startswith("any.")}
    return [*cases, ({"when": tried} if tried else {}) | leaf(op, table.members(left), takes)]


def learn(op: str, calls: list[Observation], takes: Takes) -> list[Case]:
    """Complex values go their own way in every tool, so they are kept from clouding the rest."""
    real, rest = ([seen for seen in calls if seen.facts["any.complex"] == value] for value in ("false", "true"))
    if not real or not rest or len({verdict(seen, takes) for seen in calls}) == 1:
        return exceptions_and_rule(op, calls, takes)
    apart = exceptions_and_rule(op, rest, takes)
    apart += [{"unsure": "no such call was tried"}] if "when" in apart[-1] else []
    marked = [{"when": None} | case | {"when": {"any.complex": ["true"]} | case.get("when", {})} for case in apart]
    return marked + exceptions_and_rule(op, real, takes)
