"""Each .fx file under testdata/ states its own verdict in comments, which are removed before the run:

# error: CODE                    or warning, or note: on its line, or on any line where it stands alone
# says: TEXT                     in some message or help
# quiet                          no warning or note but the marked ones
# flags: ARGUMENTS               added to the command
# at n=3: a f32[3, ?]; b 7       types at those sizes (? depends on data), or "outside"
"""

import json
import re

from support import TESTDATA, FxportTest

FOLDERS = ("examples", "rules", "verdicts")
SPEC_HELP = "write in the spec\n"


def notes(text, key):
    return re.findall(rf"^# {key}: (.*)", text, re.M)


def marks_in(text):
    return [
        (found[1], found[2], None if line.startswith("#") else number)
        for number, line in enumerate(text.splitlines(), 1)
        if (found := re.search(r"# (error|warning|note): (\S+)", line))
    ]


def fits(diagnostic, mark):
    return (diagnostic["severity"], diagnostic["code"]) == mark[:2] and mark[2] in (None, diagnostic.get("line"))


def with_help_applied(text, help_text):
    """The front matter with each suggested line put in place of the line for the same name, or added."""
    lines, section = text.splitlines(), None
    for line in help_text.partition(SPEC_HELP)[2].splitlines():
        line = line.removeprefix("  ")
        end = lines.index("---", 1)
        if not line.startswith(" "):
            section = line
            if section not in lines[:end]:
                lines.insert(end, section)
            continue
        start = lines.index(section) + 1
        stop = next(i for i in range(start, len(lines)) if not lines[i].startswith(" "))
        same = [i for i in range(start, stop) if lines[i].split(":")[0] == line.split(":")[0]]
        lines[slice(same[0], same[0] + 1) if same else slice(stop, stop)] = [line]
    return "\n".join(lines) + "\n"


class VerdictTest(FxportTest):
    def check_case(self, case):
        marked = case.read_text()
        text, marks = re.sub(r"(^| +)#.*", "", marked, flags=re.M), marks_in(marked)
        flags = " ".join(notes(marked, "flags")).split()
        if "--target" not in flags and case.parent.name == "rules":
            flags += ["--target", "fxport"]
        faulty = any(severity == "error" for severity, _, _ in marks)
        found = self.report(self.write("case.fx", text), *flags)["diagnostics"]
        self.assertEqual([mark for mark in marks if not any(fits(d, mark) for d in found)], [], found)
        judged = [d for d in found if d["severity"] == "error" or "# quiet" in marked]
        self.assertEqual([d for d in judged if not any(fits(d, mark) for mark in marks)], [])
        for words in notes(marked, "says"):
            self.assertIn(words, " ".join(f"{d['message']} {d.get('help')}" for d in found))
        for dims, claims in re.findall(r"^# at ?(.*?): (.*)", marked, re.M):
            self.check_types(dims, claims)
        self.check_help(text, flags, found)
        if not faulty:
            self.check_round_trip()

    def check_types(self, dims, claims):
        sizes = [f"--dim={dim}" for dim in dims.split()]
        done = self.fxport("shapes", "case.fx", "--json", *sizes, status=int(claims == "outside"))
        for name, _, claim in (claim.partition(" ") for claim in claims.split("; ") if claims != "outside"):
            value = json.loads(done.out)["values"][name]
            shape = ", ".join("?" if isinstance(size, str) else str(size) for size in value.get("shape", []))
            self.assertEqual(f"{value['dtype']}[{shape}]" if "dtype" in value else str(value["sym"]), claim, name)

    def check_help(self, text, flags, found):
        for diagnostic in (d for d in found if SPEC_HELP in (d.get("help") or "")):
            helped = self.write("helped.fx", with_help_applied(text, diagnostic["help"]))
            same = (diagnostic["code"], diagnostic.get("node"))
            after = self.report(helped, *flags)["diagnostics"]
            self.assertNotIn(same, [(d["code"], d.get("node")) for d in after], diagnostic["help"])
            self.assertLessEqual({d["code"] for d in after}, {d["code"] for d in found}, after)

    def check_round_trip(self):
        archive = self.fxport("export", "case.fx", "--target", "fxport").stdout
        printed = self.fxport("print", "-", stdin=archive).stdout
        self.assertEqual(self.fxport("export", "-", "--target", "fxport", stdin=printed).stdout, archive)


for path in sorted(found for folder in FOLDERS for found in (TESTDATA / folder).glob("*.fx")):
    name = f"test_{path.parent.name}_{path.name.removesuffix('.fx').replace('.', '_')}"
    setattr(VerdictTest, name, lambda self, case=path: self.check_case(case))
