"""Every rule has a case among the files of verdict_test.py that states its result."""

import json
import re

from support import TESTDATA, FxportTest
from verdict_test import FOLDERS

CALL = re.compile(
    r"^ +%(\w+)( ?: .*?)? = call_function\[target=(?:torch\.ops\.)?([\w.]+)\]\(args = \(%?(\w*)(.*)", re.M
)


def checked_calls(text):
    """The target of each call that passes, and whether the type of a result of it is stated."""
    calls = [call for call in CALL.findall(text) if "# error" not in call[4] and "unchecked-op" not in call[4]]
    stated = {
        name for claims in re.findall(r"^# at.*?:(.*)", text, re.M) for name in re.findall(r"(?:^|;) (\w+) ", claims)
    }
    for name, annotation, target, first, _ in reversed(calls):
        if annotation or name in stated:
            stated |= {name, first} if target == "operator.getitem" else {name}
        yield target, name in stated


def has_no_value(op):
    return op["signature"].endswith(("-> ()", "-> ScalarType")) or "_nesting" in op["name"]


class RuleCasesTest(FxportTest):
    def test_every_rule_has_a_case_that_states_its_result(self):
        ops = {op["name"]: op for op in map(json.loads, self.fxport("ops", "--json").out.splitlines())}
        lacking = {op["rule"] for op in ops.values()} - {None}
        for case in (path for folder in FOLDERS for path in (TESTDATA / folder).glob("*.fx")):
            for target, stated in checked_calls(case.read_text()):
                op = ops.get(target) or ops.get(f"{target}.default")
                if op and (stated or has_no_value(op)):
                    lacking.discard(op["rule"])
        self.assertEqual(sorted(lacking), [], "add a node with an annotation to a file in testdata/rules")
