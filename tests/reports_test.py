"""`shapes`, `inspect`, `ops` and `explain`."""

import json
import os
import pickle
import re
import subprocess
import zipfile

from graphs import BRANCHES, FAULTY, GOOD, LINEAR, LINEAR_WEIGHTS, NEW_DTYPE, graph, layers
from support import FXPORT, ROOT, TESTDATA, FxportTest


class Shapes(FxportTest):
    def test_every_kind_of_value(self):
        text = graph(
            "dims:\n  n: {min: 2}\n  m: {min: 2}\ninputs:\n  x: f32[n, m]",
            *("x", "n = aten.sym_size.int(%x, 0)", "half = operator.truediv(%n, 2)", "big = operator.gt(%n, 2)"),
            *("best = aten.max.dim(%x, 0)", "out = operator.getitem(%best, 1)"),
        )
        values = json.loads(self.fxport("shapes", "-", "--dim=n=3", "--json", stdin=text).out)["values"]
        self.assertEqual([values[name]["sym"] for name in ("n", "half", "big")], [3, 1.5, True])
        self.assertEqual(values["x"], {"dtype": "f32", "shape": [3, "m"]})
        self.assertEqual(values["best"]["items"][1], values["out"])

    def test_a_size_out_of_range_prints_nothing(self):
        self.assertEqual(self.fxport("shapes", "-", "--dim=n=9", stdin=GOOD, status=1).out, "")


class Inspect(FxportTest):
    def inspect(self, path, stdin=b"", status=0):
        return json.loads(self.fxport("inspect", path, "--json", stdin=stdin, status=status).out)

    def archive(self):
        self.write("w.safetensors", LINEAR_WEIGHTS)
        self.fxport("export", "-", "--weights=w.safetensors", "-o", "m.pt2", stdin=LINEAR)
        return self.folder / "m.pt2"

    def test_an_archive(self):
        found = self.inspect(self.archive())
        self.assertEqual((found["kind"], found["format_version"], found["nodes"]), ("fxport_archive", "1.1", 4))
        self.assertEqual([(i["name"], i["kind"]) for i in found["inputs"]], [("w", "parameter"), ("x", "user_input")])
        self.assertEqual([output["type"] for output in found["outputs"]], ["f32[n, 2]"])
        self.assertEqual(found["operators"], {"aten.linear.default": 1})
        weights = {"count": 1, "without_values": 0, "bytes": 16, "by_dtype": {"f32": 16}, "by_module": {"fc": 16}}
        self.assertEqual(found["weights"], weights)
        self.assertEqual([r["release"] for r in found["releases"] if r["loads"]], ["2.10", "2.13", "2.14"])
        self.assertTrue(all(release["exportable"] for release in found["releases"]))

    def test_unsafe_content_is_listed_and_can_be_allowed(self):
        with zipfile.ZipFile(self.archive()) as old, zipfile.ZipFile(self.folder / "odd.pt2", "w") as new:
            for name in old.namelist():
                new.writestr(name, pickle.dumps(print) if "sample_inputs" in name else old.read(name))
        (found,) = self.inspect("odd.pt2")["unsafe"]
        self.assertIn("builtins.print", found["what"])
        self.assertIn(found["entry"], self.fxport("inspect", "odd.pt2").out)
        self.fxport("check", "odd.pt2", status=1)
        self.fxport("check", "odd.pt2", "--allow=unsafe-content")

    def test_it_reads_no_weight_data(self):
        path = self.archive()
        before = self.inspect(path)
        path.write_bytes(path.read_bytes().replace(LINEAR_WEIGHTS[-16:], bytes(16)))
        self.assertEqual(self.inspect(path), before)
        self.fxport("check", path, status=1)

    def test_the_sizes_that_a_dim_really_takes(self):
        spec = "dims:\n  n: {min: 2, max: 100, auto: true}\ninputs:\n  x: f32[n]"
        text = graph(spec, "x", "out = aten.view(%x, [-1, 8])")
        found = self.inspect("-", text)
        (dim,) = found["dims"]
        self.assertEqual([dim["min"], dim["max"], *map(dim["allowed"].get, ("min", "max", "step"))], [2, 100, 8, 96, 8])
        self.assertEqual(found["guards"], [{"condition": "n % 8 == 0", "kind": "derived", "node": "out"}])
        self.assertRegex(
            self.fxport("inspect", "-", stdin=text).out, r"\n  n +a multiple of 8,? from 8 to 96 \(recorded"
        )

    def test_text(self):
        shown = self.fxport("inspect", "-", stdin=layers(2)).out
        shown = re.sub("digest .*", "digest", shown).replace("<stdin>", "-")
        self.assert_matches_file(shown, TESTDATA / "reports/inspect.txt")

    def test_subgraphs_count(self):
        found = self.inspect("-", BRANCHES)
        self.assertEqual((found["subgraphs"], found["operators"]["aten.sin.default"]), (2, 1))

    def test_a_release_that_cannot_hold_it(self):
        done = self.fxport("inspect", "-", stdin=NEW_DTYPE)
        self.assertRegex(done.out, "torch-2.4 +cannot hold it: .*float8_e8m0fnu")
        self.assertEqual(done.err, "")

    def test_a_faulty_graph_is_still_described(self):
        found = self.inspect("-", FAULTY, status=1)
        self.assertEqual(found["operators"], {"aten.mm.default": 1})
        self.assertNotIn("digest", found)


class Ops(FxportTest):
    def listed(self, *args):
        return {op["name"]: op for op in map(json.loads, self.fxport("ops", *args, "--json").out.splitlines())}

    def test_signature_rule_and_releases(self):
        (line,) = self.fxport("ops", "torch.ops.aten.mm.default").out.splitlines()
        self.assertRegex(line, r"^aten.mm.default\(Tensor self, Tensor mat2\) -> Tensor  \[rule: \w+; releases: 2.4, ")
        self.assertEqual(self.listed("operator.neg")["operator.neg"]["releases"][0], "2.6")

    def test_patterns(self):
        self.assertIn("aten.addmm.default", self.listed("mm."))
        self.assertEqual({name.split(".")[1] for name in self.listed("mm.*")}, {"mm"})
        self.assertGreater(len(self.listed()), 2000)
        self.assertIn("aten.sigmoid", self.fxport("ops", "sigmiod", status=1).err)

    def test_all_of_core_aten_has_a_rule(self):
        core = [op for op in self.listed().values() if op["core"]]
        self.assertGreater(len(core), 180)
        self.assertEqual([op["name"] for op in core if not op["rule"]], [])

    def test_custom_operators(self):
        self.write("ops.yaml", "ops:\n  mylib.make:\n    signature: (int n) -> Tensor\n    result: f32[n]\n")
        self.assertTrue(self.listed("mylib", "--ops=ops.yaml")["mylib.make.default"]["custom"])


class Explain(FxportTest):
    def test_every_code_has_an_example_that_gives_it_and_a_fix(self):
        codes = [line.split()[0] for line in self.fxport("explain").out.splitlines()]
        self.assertEqual(codes, re.findall(r'\[FXP_\w+\] = "(.*)"', (ROOT / "lib/base/diagnostic.c").read_text()))
        environment = {**os.environ, "PATH": f"{os.path.dirname(FXPORT)}:{os.environ['PATH']}"}
        for code in codes:
            with self.subTest(code):
                (self.folder / code).mkdir()
                example, fix = (
                    subprocess.run(
                        ["sh", "-ec", script], cwd=self.folder / code, env=environment, capture_output=True, text=True
                    )
                    for script in re.findall(r"```sh\n(.*?)```", self.fxport("explain", code).out, re.S)
                )
                self.assertEqual(
                    set(re.findall(r"(?:error|warning|note)\[(.*?)\]", example.stderr)), {code}, example.stderr
                )
                self.assertEqual((fix.returncode, fix.stderr), (0, ""))

    def test_an_unknown_code(self):
        self.assertIn("did you mean 'syntax'?", self.fxport("explain", "sintax", status=2).err)
