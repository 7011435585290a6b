"""Text as editors, shells, logs and web pages leave it gives the result of the clean text."""

import re

from support import TESTDATA, FxportTest


def each_line(change):
    return lambda text: "".join(change(number, line) for number, line in enumerate(text.splitlines(True), 1))


def with_tabs(width):
    return lambda text: re.sub(r"(?m)^ +", lambda m: "\t" * (len(m[0]) // width) + " " * (len(m[0]) % width), text)


SOURCE = "class Net(torch.nn.Module):\n    def forward(self, x):\n        return x\n"

# Each keeps the number of every line, but for the lines that it puts in front.
VARIANTS = {
    "CRLF": (0, lambda text: text.replace("\n", "\r\n")),
    "CR CRLF": (0, lambda text: text.replace("\n", "\r\r\n")),
    "CR": (0, lambda text: text.replace("\n", "\r")),
    "no last line break": (0, str.rstrip),
    "trailing blanks": (0, lambda text: text.replace("\n", " \t\n")),
    "byte-order mark": (0, lambda text: text.encode("utf-8-sig")),
    "UTF-16 of PowerShell": (0, lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "UTF-16, big-endian": (0, lambda text: ("\ufeff" + text).encode("utf-16-be")),
    "UTF-16 without a mark": (0, lambda text: text.encode("utf-16-le")),
    "a comment in Latin-1": (1, lambda text: b"# gr\xf6\xdfe\n" + text.encode()),
    "tabs of 2": (0, with_tabs(2)),
    "tabs of 8": (0, with_tabs(8)),
    "no-break spaces": (0, lambda text: re.sub(r"(?m)^ +", lambda m: "\u00a0" * len(m[0]), text)),
    "no-break spaces between words": (
        0,
        lambda text: text.replace(" = torch", "\u00a0= torch").replace("inputs:\n", "inputs:\u00a0\n"),
    ),
    "indented": (0, each_line(lambda _, line: f"      {line}")),
    "colours": (0, each_line(lambda _, line: f"\x1b[1;32m{line[:9]}\x1b(B\x1b[m{line[9:]}".replace("\n", "\x1b[K\n"))),
    "Markdown": (6, lambda text: f"---\ntitle: A bug\n---\nIt prints:\n\n```python\n{text}```\n\n---\nThanks!\n"),
    "Markdown quote": (0, each_line(lambda _, line: f"> {line}")),
    "after the model's source": (3, lambda text: SOURCE + text),
    "log lines around": (2, lambda text: f"INFO: loading\n 50%|###   | 1/2\n{text}INFO: done\ngraph saved\nOK: YES\n"),
    "PyTorch's log": (0, each_line(lambda n, line: f"V1225 04:01:{n:02}.1 77 torch/export.py:{n}] [__graph] {line}")),
    "a CI log": (0, each_line(lambda n, line: f"2026-01-02T03:04:05.{n * 7919}Z {line}")),
    "line numbers": (0, each_line(lambda n, line: f"{n:6}\t{line}")),
}


class Variants(FxportTest):
    def samples(self):
        for name in ("net.program.txt", "branch.program.txt", "branch.program.2.4.txt", "everything.fx"):
            yield name, (TESTDATA / "text" / name).read_text()

    def test_each_variant_is_the_same_program(self):
        for name, text in self.samples():
            clean = self.fxport("print", "-", stdin=text).out
            for variant, (_, change) in VARIANTS.items():
                with self.subTest(name=name, variant=variant):
                    self.assertEqual(self.fxport("print", "-", stdin=change(text)).out, clean)

    def test_a_fault_keeps_its_line(self):
        text = (TESTDATA / "text/net.program.txt").read_text().replace("aten.gelu", "aten.gellu")
        line = text[: text.index("gellu")].count("\n") + 1
        for variant, (added, change) in VARIANTS.items():
            with self.subTest(variant):
                found = self.report("-", stdin=change(text))["diagnostics"]
                self.assertEqual([(d["code"], d["line"]) for d in found], [("unknown-op", line + added)])

    def test_a_logger_that_prefixes_only_the_first_line(self):
        text = (TESTDATA / "text/branch.program.txt").read_text()
        logged = self.fxport("print", "-", stdin=f"2026-01-02 03:04 INFO exported: {text}")
        self.assertEqual(logged.out, self.fxport("print", "-", stdin=text).out)

    def test_print_readable_printed_again_or_echoed(self):
        text = (TESTDATA / "text/net.readable.txt").read_text()
        clean = self.fxport("print", "-", stdin=text).out
        for again in (text, f"Out[3]: {text!r}"):
            self.assertEqual(self.fxport("print", "-", stdin=text + again).out, clean)
        other = self.fxport("print", "-", stdin=text * 2 + text.replace("tanh", "none"), status=2)
        self.assertIn("holds 2 graphs", other.err)

    def test_columns_count_a_log_s_prefix(self):
        text = "---\ninputs:\n  x: f32[n]\n---\ngraph():\n  %x = placeholder\n  return (y,)\n"
        found = self.report("-", stdin=each_line(lambda _, line: f"[rank0]: {line}")(text))["diagnostics"]
        self.assertEqual([(d["line"], d["column"]) for d in found], [(3, 15), (7, 20)])

    def test_a_spec_file_may_come_from_windows(self):
        graph, spec = (
            TESTDATA / "text/net.graph.txt",
            (TESTDATA / "text/net.spec.yaml").read_text() + "notes: {a: 😀}\n",
        )
        saved = self.write("windows.yaml", with_tabs(2)(spec).replace("\n", "\r\n").encode("utf-16"))
        clean = self.fxport("print", graph, "--spec", self.write("clean.yaml", spec)).out
        self.assertEqual(self.fxport("print", graph, "--spec", saved).out, clean)

    def test_a_spec_file_may_be_fenced(self):
        graph, spec = TESTDATA / "text/net.graph.txt", TESTDATA / "text/net.spec.yaml"
        fenced = self.write("fenced.yaml", f"```yaml\n{spec.read_text()}```\n")
        self.assertEqual(
            self.fxport("print", graph, "--spec", fenced).out, self.fxport("print", graph, "--spec", spec).out
        )

    def test_a_no_break_space_in_quotes_stays(self):
        text = (TESTDATA / "text/net.program.txt").read_text().replace("'fc.bias'", "'fc\u00a0bias'")
        self.assertIn('target: "fc\u00a0bias"', self.fxport("print", "-", stdin=text).out)

    def test_another_encoding_is_named_where_it_matters(self):
        python = (TESTDATA / "text/net.program.txt").read_text().replace("'fc.bias'", "'größe'")
        for text in (python, (TESTDATA / "text/everything.fx").read_text()):
            said = self.report("-", stdin=text.encode("cp1252"))["diagnostics"]
            (found,) = [d for d in said if d["severity"] == "error"]
            self.assertIn("not UTF-8", found["message"])
            self.assertEqual(found["line"], text[: text.index("größe")].count("\n") + 1)
        (found,) = self.report("-", stdin=python.encode("utf-32"))["diagnostics"]
        self.assertIn("UTF-32", found["message"])
