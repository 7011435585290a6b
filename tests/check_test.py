"""`check` over many inputs: folders, policy, the project file and the report formats."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest

from graphs import BRANCHES, FAULTY, GOOD, NEW_DTYPE, WARNED
from support import FXPORT, ROOT, FxportTest


class CheckTest(FxportTest):
    def verdicts(self, *args, status=(0, 1), **options):
        lines = self.fxport("check", *args, "--format=json", status=status, **options).out.splitlines()
        return {found["path"]: found["ok"] for found in map(json.loads, lines)}


class ManyInputs(CheckTest):
    def test_output_is_in_order_whatever_the_threads(self):
        for i in range(40):
            self.write(f"models/{i % 3}/{i:02}.fx", [GOOD, FAULTY, WARNED, GOOD][i % 4])
        one, many = (self.fxport("check", "models", "-j", jobs, status=1) for jobs in (1, 8))
        self.assertEqual((one.out, one.err), (many.out, many.err))
        *lines, summary = one.out.splitlines()
        self.assertEqual(lines, sorted(lines))
        self.assertEqual(summary, "40 inputs: 30 ok, 10 failed, 10 warnings")

    def test_what_a_folder_search_finds(self):
        _, spec, nodes = GOOD.split("---\n")
        files = {"a.fx": GOOD, "b.txt": GOOD.encode("utf-16"), "c.txt": nodes, "c.yaml": spec, "d/graph.txt": nodes}
        files |= {"d/spec.yaml": spec, "requirements.txt": "torch\n", "notes.md": FAULTY, ".cache/e.fx": FAULTY}
        for name, content in files.items():
            self.write(name, content)
        self.fxport("export", "a.fx", "-o", "f.pt2")
        (self.folder / "loop").symlink_to(".")
        os.mkfifo(self.folder / "pipe.fx")
        self.assertEqual(self.verdicts("."), dict.fromkeys(["a.fx", "b.txt", "c.txt", "d/graph.txt", "f.pt2"], True))

    def test_the_search_finds_what_the_reader_does(self):
        _, spec, nodes = GOOD.split("---\n")
        log, headless = "step 1 loss 0.25\n" * 9000, nodes.removeprefix("graph():\n")
        found = {"late.txt": log + BRANCHES, "wide.txt": (log + GOOD).encode("utf-16"), "bare.txt": headless}
        found |= {"lambda.txt": BRANCHES.replace("ExportedProgram:", "").replace("GraphModule", "<lambda>")}
        found |= {"typed.txt": headless.replace("%x =", "%x : f32[2] =")}
        found |= {"zip.txt": self.fxport("export", "-", stdin=GOOD).stdout}
        skipped = {"log.txt": log, "source.txt": "def forward(self, x):\n  return x.relu()\n", "bare.yaml": spec}
        skipped |= {"error.txt": "While executing %y = call_function[target=aten.relu](args = (%x,))\n"}
        for name, content in (found | skipped).items():
            self.write(name, content)
        self.assertEqual(self.verdicts("."), dict.fromkeys(found, True))

    def test_a_link_to_a_folder_is_followed_once(self):
        self.write("store/m.fx", FAULTY)
        self.write("models/m.fx", GOOD)
        for link, target in {"models/a": "../store", "models/b": "../store", "store/back": "../models"}.items():
            (self.folder / link).symlink_to(target)
        self.assertEqual([path for path, ok in self.verdicts("models").items() if not ok], ["models/a/m.fx"])

    def test_a_folder_that_cannot_be_entered_does_not_pass(self):
        self.write("models/m.fx", GOOD)
        closed = self.write("models/closed/deep/m.fx", FAULTY).parent.parent
        self.folder.chmod(0o755)
        closed.chmod(0o444)
        self.addCleanup(closed.chmod, 0o755)
        user = {"user": 65534} if os.geteuid() == 0 else {}  # permissions do not bind root
        done = self.fxport("check", "models", status=2, executable=shutil.copy(FXPORT, self.folder), **user)
        self.assertIn("cannot read models/closed/deep: Permission denied", done.err)

    def test_a_folder_without_graphs_does_not_pass(self):
        self.assertIn("found no", self.fxport("check", ".", status=2).err)

    def test_an_unreadable_input_does_not_stop_the_rest(self):
        self.write("m.fx", GOOD)
        self.assertEqual(self.verdicts("absent.fx", "m.fx", status=2), {"absent.fx": False, "m.fx": True})
        self.assertIn("1 ok, 0 failed, 1 could not be checked", self.fxport("check", "absent", "m.fx", status=2).out)


class Policy(CheckTest):
    def severities(self, text, *flags, status):
        return [found["severity"] for found in self.report("-", *flags, stdin=text, status=status)["diagnostics"]]

    def test_strict_allow_and_deny(self):
        self.assertEqual(self.severities(WARNED, status=0), ["warning"])
        self.assertEqual(self.severities(WARNED, "--strict", status=1), ["warning"])
        self.assertEqual(self.severities(WARNED, "--strict", "--allow=edge-size", status=0), [])
        self.assertEqual(self.severities(WARNED, "--deny=edge-size", status=1), ["error"])
        self.assertEqual(self.severities(WARNED, "--deny=unchecked-op", status=0), ["warning"])

    def test_a_spec_for_a_dim_that_the_graph_lacks(self):
        limit = "dims: {batch: {min: 2, max: 32}}\n"
        self.write("idle.yaml", limit)
        self.write("renames.yaml", limit + "inputs: {x: 'f32[batch, 3]'}")
        for source in BRANCHES, self.fxport("export", "-", "--target=fxport", stdin=BRANCHES).stdout:
            self.assertEqual(self.severities(source, "--spec=idle.yaml", status=1), ["error"])
            self.assertEqual(self.severities(source, "--spec=renames.yaml", status=0), [])
        self.assertEqual(self.severities(GOOD, "--spec=idle.yaml", status=0), ["warning"])

    def test_an_error_cannot_be_allowed(self):
        self.assertEqual(self.severities(FAULTY, "--allow=shape-mismatch", status=1), ["error"])

    def test_each_target_gets_a_verdict(self):
        found = self.report("-", "--target=torch-2.4", "--target=torch-2.14", stdin=NEW_DTYPE, status=1)
        self.assertEqual(found["targets"], [{"target": "torch-2.4", "ok": False}, {"target": "torch-2.14", "ok": True}])

    def test_the_suggested_export_makes_an_archive_load(self):
        self.fxport("export", "-", "-o", "it's new.pt2", stdin=GOOD)
        old, new = self.report("it's new.pt2", "--target=torch-2.4", "--target=torch", status=0)["targets"]
        self.assertEqual((old["ok"], old["loads"], new["loads"]), (True, False, True))
        self.assertIn(old["command"], self.fxport("check", "it's new.pt2", "--target=torch-2.4").out)
        words = shlex.split(old["command"])
        self.fxport(*words[1:])
        self.assertTrue(self.report(words[-1], "--target=torch-2.4")["targets"][0]["loads"])

    def test_loads_asks_about_the_file_as_it_stands(self):
        self.fxport("export", self.write("m.fx", GOOD), "-o", "m.pt2")
        self.fxport("check", "m.pt2", "--loads")
        found = self.report("m.pt2", "--loads", "--target=torch-2.4", "--target=torch", status=1)
        self.assertEqual([(each["ok"], "command" in each) for each in found["targets"]], [(False, True), (True, False)])
        self.assertIn("does not load in torch-2.4", found["diagnostics"][0]["message"])
        self.write("fxport.yaml", "loads: true")
        self.assertEqual(self.verdicts(), {"m.fx": False, "m.pt2": True})

    def test_an_incomplete_input_is_called_so_until_it_is_stated_to_be_whole(self):
        self.write("m.txt", BRANCHES)
        self.assertRegex(self.fxport("check", "m.txt").out, ": ok, .*; incomplete")
        self.assertTrue(self.report("m.txt", status=0)["incomplete"])
        self.assertNotIn("incomplete", self.report("m.txt", "--target=fxport", status=0))
        for command in ("check", "--dynamic=x:0"), ("export", "-o", "m.pt2"):
            self.assertIn("incomplete-input", self.fxport(*command, "m.txt", status=1).err)
            self.fxport(*command, "m.txt", "--assume-complete")
        printed = self.fxport("print", "m.txt", "--assume-complete").stdout
        self.assertNotIn("incomplete", self.report("-", stdin=printed, status=0))
        self.write("fxport.yaml", "dynamic: x:0\nassume_complete: true\npaths: {other.txt: {assume_complete: false}}")
        self.write("other.txt", BRANCHES)
        self.assertEqual(self.verdicts(), {"m.pt2": True, "m.txt": True, "other.txt": False})


class Formats(CheckTest):
    def test_github(self):
        self.write("a,b.fx", FAULTY)
        self.write("w.fx", WARNED)
        done = self.fxport("check", ".", "--format=github", status=1)
        error, warning, summary = done.out.splitlines()
        self.assertRegex(error, r"^::error file=a%2Cb\.fx,line=7,col=5,title=shape-mismatch::.+")
        self.assertRegex(warning, r"^::warning file=w\.fx,line=9,col=5,title=edge-size::.+%0Ahelp: ")
        self.assertEqual((summary, done.err), ("2 inputs: 1 ok, 1 failed, 1 warning", ""))

    def test_sarif(self):
        for name, text in {"a b#.fx": FAULTY, "good.fx": GOOD, "w.fx": WARNED}.items():
            self.write(name, text)
        log = json.loads(self.fxport("check", ".", "--format=sarif", status=1).out)
        (run,) = log["runs"]
        self.assertEqual((log["version"], run["invocations"]), ("2.1.0", [{"executionSuccessful": True}]))
        error, warning = run["results"]
        self.assertEqual((error["ruleId"], error["level"], warning["level"]), ("shape-mismatch", "error", "warning"))
        self.assertIn(error["ruleId"], [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        place = {"artifactLocation": {"uri": "a%20b%23.fx"}, "region": {"startLine": 7, "startColumn": 5}}
        self.assertEqual(error["locations"][0]["physicalLocation"], place)
        self.assertIn("{{min: 2", warning["message"]["text"])

    def test_sarif_says_when_an_input_was_not_checked(self):
        self.write("faulty.yaml", "stritc: true")
        for word in "absent.fx", ".", "--config=faulty.yaml", "--target=onnx":
            (run,) = json.loads(self.fxport("check", word, "--format=sarif", status=2).out)["runs"]
            self.assertEqual((run["results"], run["invocations"]), ([], [{"executionSuccessful": False}]))

    def test_sarif_gives_an_archive_a_region(self):
        self.fxport("export", "-", "-o", "m.pt2", stdin=GOOD)
        (run,) = json.loads(self.fxport("check", "m.pt2", "--dynamic=x:1", "--format=sarif", status=1).out)["runs"]
        self.assertEqual(run["results"][0]["locations"][0]["physicalLocation"]["region"], {"startLine": 1})

    def test_a_fault_in_the_spec_is_placed_there(self):
        self.write("spec.yaml", "dimz: {}\n")
        found = self.report("-", "--spec=spec.yaml", stdin=GOOD, status=1)["diagnostics"][0]
        self.assertEqual((found["path"], found["line"]), ("spec.yaml", 1))

    def test_json_survives_a_path_that_is_not_utf8(self):
        name = os.fsdecode(b'q"\xff.fx')
        self.write(name, GOOD)
        self.assertEqual(self.report(name)["path"], 'q"\ufffd.fx')


def documented(language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
    return next(block for block in blocks if holding in block)


class ProjectFile(CheckTest):
    def test_the_manuals_example(self):
        self.write("fxport.yaml", documented("yaml", "paths:"))
        expected = {
            "models/a/legacy/new.fx": (NEW_DTYPE, False),
            "models/a/legacy/warned.fx": (WARNED, True),
            "models/static.fx": (GOOD.replace("f32[n, 4]", "f32[3, n]"), True),
            "models/vision/dynamic.fx": (GOOD, True),
            "models/vision/static.fx": (GOOD.replace("f32[n, 4]", "f32[3, n]"), False),
            "models/warned.fx": (WARNED, False),
        }
        for name, (text, _) in {**expected, "models/drafts/bad.fx": (FAULTY, 0), "other.fx": (FAULTY, 0)}.items():
            self.write(name, text)
        self.assertEqual(self.verdicts(), {name: ok for name, (_, ok) in expected.items()})
        self.assertEqual(self.verdicts("static.fx", cwd=self.folder / "models/vision"), {"static.fx": False})
        self.assertEqual(self.verdicts("models/warned.fx", "--no-config"), {"models/warned.fx": True})
        self.assertEqual(self.verdicts("models/warned.fx", "--allow=edge-size"), {"models/warned.fx": True})

    def test_paths_are_relative_to_the_project_file(self):
        _, spec, nodes = GOOD.split("---\n")
        self.write("ci/rules.yaml", "inputs: graph\nspec: sizes.yaml\n")
        self.write("ci/graph", nodes)
        self.write("ci/sizes.yaml", spec)
        self.assertEqual(self.verdicts("--config", "ci/rules.yaml"), {"ci/graph": True})

    def test_a_rule_covers_a_file_by_any_of_its_names(self):
        for name in "store/v2/m.fx", "repo/releases/v2/m.fx", "repo/tools/m.fx":
            self.write(name, WARNED)
        links = {"models": "../store", "current": "releases/v2", "latest.fx": "models/v2/m.fx"}
        for link, target in links.items():
            (self.folder / "repo" / link).symlink_to(target)
        outside = ["../models/v2/m.fx", f"{self.folder}/repo/models/v2/m.fx", "../latest.fx", "../../store/v2/m.fx"]
        inside = ["../current/m.fx", "../releases/v2/m.fx", "../current/../v2/./m.fx"]
        names = ["m.fx", *outside, *inside]
        patterns = {"models/*/*.fx": outside, "m*s/**/m.fx": outside, "current": inside, "releases/v?/*": inside}
        for pattern, covered in patterns.items():
            self.write("repo/fxport.yaml", f"paths: {{'{pattern}': {{strict: true}}}}")
            verdicts = self.verdicts(*names, cwd=self.folder / "repo/tools")
            self.assertEqual(verdicts, {name: name not in covered for name in names}, pattern)

    def test_the_search_stops_at_the_repositorys_root(self):
        self.write("fxport.yaml", "strict: true\n")
        self.write("repository/.git", "")
        self.write("repository/m.fx", WARNED)
        self.fxport("check", "m.fx", cwd=self.folder / "repository")

    def test_faults_are_named_and_placed(self):
        self.write("m.fx", GOOD)
        for text, said in [
            ("tragets: torch", "1:1: unknown key 'tragets'; did you mean 'targets'?"),
            ("paths:\n  m.fx: {inputs: x}", "2:10: unknown key 'inputs'; the keys here are targets,"),
            ("allow: [edgesize]", "1:9: there is no code 'edgesize'"),
            ("targets: onnx", "1:10: "),
            ("dynamic:\n  - x: 0", "2:5: expected NAME:AXIS"),
            ("strict: maybe", "1:9: expected true or false"),
            ("strict: true\nstrict: false", "2:1: 'strict' is given twice"),
            ("allow: limit\ndeny: limit", "1:1: 'limit' is both"),
            ("paths:\n  *.fx: {}", "2:4: not valid YAML: did not find expected alphabetic or numeric character; quote"),
            ("allow: [[limit]]", "1:9: expected a code"),
            ("ops: " + "[" * 100000, "1:70: the YAML is nested more than"),
            ("strict: true\n---\nstrict: false", "3:1: a second YAML document"),
            ("paths:\n  typo.fx: {strict: true}", "2: 'typo.fx' matches no input"),
        ]:
            with self.subTest(text[:40]):
                self.write("fxport.yaml", text)
                self.assertIn(f"fxport.yaml:{said}", self.fxport("check", status=2).err)

    def test_an_empty_file_checks_its_folder(self):
        self.write("fxport.yaml", "# nothing yet\n")
        self.write("deep/m.fx", GOOD)
        self.assertEqual(self.verdicts(), {"deep/m.fx": True})


class Integrations(CheckTest):
    def shell(self, script, status=0):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"PATH": f"{os.path.dirname(FXPORT)}:{os.environ['PATH']}", "HOME": str(self.folder)}
        done = subprocess.run(["sh", "-ec", script], cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def test_the_pre_commit_hook_and_the_workflow(self):
        self.write("fxport.yaml", "")
        self.write("bad.fx", FAULTY)
        hook = (ROOT / ".pre-commit-hooks.yaml").read_text()
        self.assertRegex("bad.fx", re.search("files: (.*)", hook)[1])
        self.write("-draft.fx", FAULTY)
        entry = " ".join(re.search(r"entry: (.*)\n  args: \[(.*)\]", hook).groups())
        self.assertIn("-draft.fx: failed", self.shell(entry + " -draft.fx", status=1))
        step = re.search("build/(fxport .*)", (ROOT / "packaging/github-actions.yml").read_text())[1]
        self.assertIn("::error file=bad.fx,line=7", self.shell(step, status=1))

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_git_shows_archives_as_text(self):
        self.fxport("export", "-", "-o", "m.pt2", stdin=GOOD)
        self.shell("git init -q\n" + documented("sh", "textconv") + "git add m.pt2")
        self.fxport("export", "-", "-o", "m.pt2", stdin=GOOD.replace("relu", "sin"))
        self.assertRegex(self.shell("git diff m.pt2"), r"\n-.*aten\.relu.*\n\+.*aten\.sin")
