"""No character of a file that controls a terminal, or reorders a line, reaches one as it is."""

import json

from graphs import GOOD
from support import FxportTest

TEMPLATE = r"""---
dims: {"nDIM": {min: 2}}
inputs:
  "xODD": f32[nDIM]
  w: {type: "f32[1]", kind: parameter, target: "aODD.b"}
notes: {"kODD": "ODD"}
---
graph():
    %w = placeholder
    %"xODD" = placeholder
    %"yODD" : f32[nDIM] = call_function[target="my.opODD"](args = (%"xODD", "ODD"), kwargs = {"kODD": %w})
    return (%"yODD",)

notes():
    %"yODD" {stack_trace: "File \"mODD.py\", line 1, in fODD\n  codeODD"}
"""
COMMANDS = ["check", "check --format=json", "check --format=sarif", "check --format=github", "print", "shapes"]
COMMANDS += ["print --style=python", "shapes --json", "inspect", "inspect --json", "view", "view --format=dot"]
COMMANDS += ["diff good.fx", "diff good.fx --json"]


class Terminal(FxportTest):
    def test_every_command_escapes_them(self):
        self.write("good.fx", GOOD)
        for odd in "\x1b\r\x7f\x9b\u061c\u200f\u2028\u202e\u2066":
            text = TEMPLATE.replace("ODD", json.dumps(odd)[1:-1]).replace("DIM", odd if odd > "\u2028" else "")
            path = self.write(f"m{odd}.fx", text)
            for command in COMMANDS:
                with self.subTest(command, odd=odd):
                    done = self.fxport(*command.split(), path, status=int(command.startswith(("check", "diff"))))
                    self.assertNotIn(odd, done.out + done.err)

    def test_printed_escapes_read_back(self):
        source = self.write("m.fx", TEMPLATE.replace("ODD", "\u202e").replace("DIM", ""))
        for style in "node", "python":
            self.fxport("diff", source, "-", stdin=self.fxport("print", source, "--style", style).stdout)
