"""Every rule has a case among the files of verdict_test.py that states its result, and takes only its own words."""

import json
import re
import subprocess
from pathlib import Path

from support import FXPORT, TESTDATA, FxportTest
from verdict_test import FOLDERS

WORDS = TESTDATA.parent / "schema/rules/words.yaml"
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
    return (
        op["signature"].endswith(("-> ()", "-> ScalarType"))
        or "_nesting" in op["name"]
        or op["rule"] == "answered_in_tracing"
    )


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

    def test_a_word_that_the_rule_does_not_declare_stops_the_build(self):
        signatures = self.write("aten.yaml", 'aten.f.default: [[all, "(Tensor self) -> Tensor"]]')
        for rule, words, wrong in [
            ("pointwise", "to_float cuda_half float", None),
            ("pointwise", "to_flaot float", "to_flaot"),
            ("pointwise", "spatial=2", "spatial=2"),
            ("pool", "spatial=2 long", None),
            ("pool", "spatial=two", "spatial=two"),
            ("pool", "spatial=2 half", "half"),
            ("foreach", "f.default", None),
            ("foreach", "g.default", "g.default"),
            ("einsum", "float", "float"),
        ]:
            with self.subTest(rule=rule, words=words):
                rows = self.write("rows.yaml", f"- {{rule: {rule}, with: {words}, ops: [f]}}")
                command = [Path(FXPORT).with_name("compile_registry"), signatures, rows, WORDS]
                done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, int(bool(wrong)), done.stderr)
                self.assertEqual(re.findall("the word '(.*?)'", done.stderr), [wrong] if wrong else [])

    def test_each_declared_word_is_one_that_the_source_reads(self):
        source = "".join(path.read_text() for path in (TESTDATA.parent / "lib/verify").glob("*/*"))
        declared = {word for words in re.findall(r"words: ([^,\n]*)", WORDS.read_text()) for word in words.split()}
        reductions = {"add", "multiply", "sum", "prod", "mean", "amax", "amin", "max", "min"}  # values of `reduce`
        words = {word.removesuffix("=N") for word in declared if not word.isupper()} - reductions
        self.assertEqual({word for word in words if f'"{word}"' not in source}, set())
