"""Past a limit the answer is `limit`, and it comes within 256 MiB."""

import re
import resource

from support import ROOT, SANITIZED, FxportTest


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


def graph(*lines, x="f32[n]", spec=""):
    head = f"---\ndims: {{n: {{min: 2}}}}\ninputs:\n  x: {x}\n{spec}---\ngraph():\n  %x = placeholder[target=x]\n"
    return head + "".join(f"  {line}\n" for line in lines) + "  return (x,)\n"


def call(name, target, args):
    return f"%{name} = call_function[target={target}](args = ({args},))"


def repeated(target, args, times):
    steps = (call(f"v{i + 1}", target, args.format(f"%v{i}")) for i in range(times))
    return graph(call("v0", "aten.sym_size.int", "%x, 0"), *steps)


class Limits(FxportTest):
    def test_each_answer_is_limit(self):
        aliases = "".join(f"  a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(12))
        cases = {
            "nodes": graph(*(f"%a{i}=placeholder[target=a]" for i in range(2_000_001))),
            "rank of an input": graph(x=f"f32[{', '.join('1' * 65)}]"),
            "rank of a result": graph(call("y", "aten.ones", [1] * 65)),
            "results": graph(call("y", "aten.unbind.int", "%x"), x="f32[100000000]"),
            "results in all": graph(*(call(f"y{i}", "aten.split.Tensor", "%x, 1") for i in range(30)), x="f32[65536]"),
            "nesting": graph(call("y", "aten.cat", "[" * 100_000 + "]" * 100_000)),
            "aliases": graph(spec=f"notes:\n  a0: &a0 [x]\n{aliases}"),
            "depth of a size": graph(x=f"f32[{'(' * 100_000}n{')' * 100_000}]"),
            "factors": repeated("operator.mul", "{0}, {0}", 40),
            "weight of a size": graph(x=f"f32[{' + '.join(f'(n + {i})' + '**n' * 60 for i in range(500))}]"),
            "elements": graph(x="f32[4294967296, 4294967296]"),
        }
        for name, text in cases.items():
            with self.subTest(name):
                done = self.fxport("check", self.write("big.fx", text), status=1, preexec_fn=cap_memory)
                self.assertIn("error[limit]", done.err)

    def test_a_proof_that_runs_out_is_undecided(self):
        lines = call("y", "operator.floordiv", "1, %gap"), "return (y,)"
        text = "---\ndims: {a: {min: 1}, b: {min: 1}, c: {min: 1}}\ninputs:\n  gap: Sym(a**3 + b**3 - c**3)\n---\n"
        text += "graph():\n  %gap = placeholder[target=gap]\n" + "".join(f"  {line}\n" for line in lines)
        (found,) = self.report("-", "--target", "fxport", "--strict", stdin=text, status=1)["diagnostics"]
        self.assertTrue(found["message"].startswith("undecided: a**3 + b**3 != c**3"), found)

    def test_the_manual_lists_every_limit(self):
        listed = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/limits.md").read_text()))
        defined = set(re.findall(r"#define FXP_MAX_(\w+)", (ROOT / "lib/base/limits.h").read_text()))
        self.assertEqual(defined - listed, set())
