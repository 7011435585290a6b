"""Targets: which programs fit, what PyTorch's record then holds, and who loads an archive as it stands."""

import io
import json
import pickletools
import unittest
import zipfile

from graphs import safetensors
from short_form import graph, subgraph
from support import FxportTest

RELEASES = [f"torch-2.{minor}" for minor in (4, 6, 8, 10, 13, 14)]
SIZE = "n = aten.sym_size.int(%x, 0)"
LINEAR = graph(
    {"w": '{type: "f32[2, 3]", kind: parameter, target: fc.weight}', "x": "f32[batch, 3]"},
    "y = aten.linear(%x, %w)",
    "return (y,)",
    spec="dims:\n  batch: {min: 1, max: 8}",
)


def sized(*lines, limits="min: 4, max: 512"):
    """A graph whose result has the size k, which the lines compute from n."""
    return graph(
        {"x": "f32[n]"}, SIZE, *lines, "y = aten.new_ones(%x, [%k])", "return (y,)", spec=f"dims:\n  n: {{{limits}}}"
    )


class TargetTest(FxportTest):
    def archive(self, text, target="torch", *flags):
        return zipfile.ZipFile(io.BytesIO(self.fxport("export", "-", "--target", target, *flags, stdin=text).stdout))

    def entry(self, archive, *endings):
        return archive.read(next(name for name in archive.namelist() if name.endswith(endings)))

    def record(self, text, target="torch", *flags):
        return json.loads(self.entry(self.archive(text, target, *flags), "program.json", "model.json"))

    def nodes(self, text, target="torch", *flags):
        return self.record(text, target, *flags)["graph_module"]["graph"]["nodes"]

    def operators(self, text, target="torch"):
        """Their short names, without the reading of sizes."""
        names = [node["target"].replace("torch.ops.", "").split(".")[1] for node in self.nodes(text, target)]
        return " ".join(name for name in names if name != "sym_size")

    def assert_fits_from(self, first, text, says):
        """check and export agree for every release, and those before `first` refuse."""
        for index, target in enumerate(RELEASES):
            with self.subTest(target=target):
                fits = first is not None and index >= RELEASES.index(first)
                found = self.report("-", "--target", target, stdin=text, status=int(not fits))["diagnostics"]
                self.fxport("export", "-", "--target", target, stdin=text, status=int(not fits))
                errors = [d for d in found if d["severity"] == "error"]
                self.assertEqual([d["code"] for d in errors], [] if fits else ["unserializable"])
                for error in errors:
                    self.assertIn(says, error["message"])
                    self.assertTrue(error["help"])


class Names(TargetTest):
    def test_each_target_has_its_schema_and_layout(self):
        flat, pickled, raw = "serialized_state_dict.pt", "model/data/weights/model.pt", "model/data/weights/weight_0"
        wanted = {
            "torch-2.4": (5, 3, flat),
            "torch-2.6.0": (8, 2, flat),
            "torch-2.7": (8, 2, flat),
            "torch-2.9": (8, 8, pickled),
            "torch": (8, 15, raw),
            "torch-2.12": (8, 15, raw),
            "torch-2.14": (8, 20, raw),
        }
        for target, (major, minor, entry) in wanted.items():
            self.assertEqual(self.record(LINEAR, target)["schema_version"], {"major": major, "minor": minor})
            self.assertIn(entry, self.archive(LINEAR, target).namelist())

    def test_other_names_are_refused_with_the_reason(self):
        reasons = {
            "torch-2.5": "a schema of its own",
            "torch-2.3": "too old",
            "torch-2.15": "newer",
            "2.8": "torch-2.8",
            "onnx": "fxport",
        }
        for target, reason in reasons.items():
            self.assertIn(reason, self.fxport("check", "-", "--target", target, stdin=LINEAR, status=2).err)

    def test_release_between_two_is_held_to_the_older(self):
        text = graph({"x": "u32[2]"}, "return (x,)")
        self.fxport("check", "-", "--target", "torch-2.13", stdin=text)
        self.fxport("check", "-", "--target", "torch-2.12", stdin=text, status=1)


class Fit(TargetTest):
    def test_operator(self):
        self.assert_fits_from(
            "torch-2.6", graph({"x": "f32[2]"}, "y = aten._safe_softmax(%x, 0)", "return (y,)"), "_safe_softmax"
        )

    def test_dtype_is_reported_once(self):
        text = graph({"x": "f8e4m3fn[2]"}, "y = aten.clone(%x)", "return (y,)")
        self.assert_fits_from("torch-2.8", text, "float8_e4m3fn")

    def test_argument_is_dropped_only_at_its_default(self):
        def attention(grouped):
            call = f"y = aten.scaled_dot_product_attention(%q, %q, %q; enable_gqa: {grouped})"
            return graph({"q": "f32[1, 2, 3, 4]"}, call, "return (y,)")

        self.assertEqual(
            [i["name"] for i in self.nodes(attention(False), "torch-2.4")[0]["inputs"]], ["query", "key", "value"]
        )
        self.assert_fits_from("torch-2.6", attention(True), "enable_gqa")

    def test_literals(self):
        self.assert_fits_from(
            "torch-2.10", graph({"x": "c64[2]"}, "y = aten.mul.Tensor(%x, 2j)", "return (y,)"), "complex"
        )
        self.assert_fits_from("torch-2.6", graph({"x": "f32[2]"}, "return (x, 2.5)"), "float")
        self.assert_fits_from("torch-2.8", graph({"x": "f32[2]"}, "return (x, True)"), "boolean")

    def test_floats_from_sizes(self):
        self.assert_fits_from("torch-2.6", sized("f = operator.mul(%n, 0.7)", "k = math.floor(%f)"), "math.floor")

    def test_what_no_release_loads(self):
        spec = "dims:\n  n: {}\n  m: {}"
        self.assert_fits_from(None, sized("f = torch.sym_sqrt(%n)", "k = math.trunc(%f)"), "PyTorch")
        self.assert_fits_from(
            None, graph({"x": "f32[n, m]"}, SIZE, "b = operator.gt(%n, 3)", "return (b,)", spec=spec), "boolean"
        )
        self.assert_fits_from(None, graph({"x": "f32[n*m]"}, "return (x,)", spec=spec + "\nguards: [n > m]"), "n")

    def test_target_that_would_break_out_of_generated_python(self):
        text = graph({"w": "{type: 'f32[2]', kind: buffer, target: 'a\"+b'}"}, "return (w,)")
        self.assert_fits_from(None, text, "generated Python")

    def test_writes_that_2_4_cannot_follow(self):
        inputs = {"x": "f32[2, 2]", "wide": "f64[2, 2]"}
        for lines in (
            ["y = aten.clone(%x)", "v = aten.t(%y)", "w = aten.relu_(%y)", "z = aten.neg(%v)"],
            ["v = aten.t(%x)", "z = aten.relu_(%v)"],
            ["y = aten.clone(%x)", "z = aten.add_.Tensor(%y, %wide)"],
            ["z = aten.normal_(%x)"],
        ):
            self.assert_fits_from("torch-2.6", graph(inputs, *lines, "return (z,)"), "writes")

    def test_operators_are_judged_beside_other_errors(self):
        text = graph({"x": "f32[2, 3]"}, "y = aten.mm(%x, %x)", "z = aten._safe_softmax(%y, 0)", "return (z,)")
        found = self.report("-", "--target", "torch-2.4", stdin=text)["diagnostics"]
        self.assertEqual([d["code"] for d in found], ["shape-mismatch", "unserializable"])

    def test_subgraphs_that_double_at_each_level(self):
        def level(depth):
            inner = f"%inner = get_attr[target=g{depth + 1}]"
            return [
                inner,
                "c = higher_order.cond(%p, %inner, %inner, [%p])",
                "y = operator.getitem(%c, 0)",
                "return (y,)",
            ]

        path = lambda depth: ".".join(f"g{i + 1}" for i in range(depth))  # noqa: E731
        text = graph({"p": "b8[]"}, *level(0)) + "".join(subgraph(path(d), ["p"], *level(d)) for d in range(1, 40))
        text += subgraph(path(40), ["p"], "y = aten.clone(%p)", "return (y,)")
        self.assertIn("error[limit]", self.fxport("export", "-", stdin=text, status=1).err)


class Rewrites(TargetTest):
    def test_only_what_the_target_lacks(self):
        text = sized("m = operator.neg(%n)", "s = operator.lshift(%n, 2)", "k = torch.sym_sum([%m, %s, 1])")
        self.assertEqual(self.operators(text, "torch-2.4"), "mul mul add add new_ones")
        self.assertEqual(self.operators(text, "torch"), "neg mul add add new_ones")
        self.assertEqual(self.operators(text, "torch-2.13"), "neg lshift add add new_ones")

    def test_integer_division_only_where_it_is_exact(self):
        lines = ["q = operator.truediv(%n, 3)", "k = math.floor(%q)"]
        self.assertEqual(self.operators(sized(*lines), "torch-2.4"), "floordiv new_ones")
        self.assertEqual(
            self.operators(sized(*lines, limits="min: 4"), "torch-2.4"), "le _assert_scalar floordiv new_ones"
        )
        self.assertIn("truediv sym_int", self.operators(sized(*lines, limits="min: 4"), "torch"))

    def test_least_size_of_an_auto_dim_proves_nothing(self):
        lines = [
            "d = operator.sub(%n, 2)",
            "q = operator.truediv(%d, 3)",
            "t = math.trunc(%q)",
            "k = operator.add(%t, 1)",
        ]
        self.assertIn("sym_max", self.operators(sized(*lines, limits="min: 2, max: 9, auto: true"), "torch-2.6"))
        self.assertNotIn("sym_max", self.operators(sized(*lines, limits="min: 2, max: 9"), "torch-2.6"))

    def test_own_record_keeps_the_graph_as_written(self):
        archive = self.fxport("export", "-", "--target", "torch-2.4", stdin=sized("k = operator.abs(%n)")).stdout
        self.assertIn("operator.abs", self.fxport("print", "-", stdin=archive).out)

    def test_write_to_a_buffer_becomes_an_output(self):
        inputs = {"count": '{type: "i64[]", kind: buffer, target: count}', "x": "f32[2]"}
        text = graph(inputs, "more = aten.add_.Tensor(%count, 1)", "y = aten.mul.Tensor(%x, %count)", "return (y,)")
        module = self.record(text, "torch-2.4")["graph_module"]
        self.assertEqual(
            module["signature"]["output_specs"][0],
            {"buffer_mutation": {"arg": {"name": "more"}, "buffer_name": "count"}},
        )
        self.assertEqual(module["graph"]["nodes"][1]["inputs"][1]["arg"], {"as_tensor": {"name": "more"}})

    def test_no_grad_block_is_inlined(self):
        call = "c = higher_order.wrap_with_set_grad_enabled(False, %body, %x)"
        text = graph(
            {"x": "f32[2]"}, "%body = get_attr[target=body]", call, "y = operator.getitem(%c, 0)", "return (y,)"
        )
        text += subgraph("body", ["x"], "y = aten.sin(%x)", "return (y,)")
        self.assertEqual(self.operators(text, "torch-2.6"), "sin detach")
        self.assertEqual(self.operators(text, "torch-2.8"), "wrap_with_set_grad_enabled")

    def test_view_after_attention(self):
        lines = ["a = aten.scaled_dot_product_attention(%q, %q, %q)", "p = aten.permute(%a, [2, 0, 1, 3])"]
        text = graph({"q": "f32[2, 2, 3, 4]"}, *lines, "y = aten.view(%p, [6, 8])", "return (y,)")
        self.assertTrue(self.operators(text, "torch-2.4").endswith("reshape"))
        self.assertTrue(self.operators(text, "torch-2.6").endswith("view"))


class Record(TargetTest):
    def messages(self, text):
        return [n["inputs"][1]["arg"]["as_string"] for n in self.nodes(text) if "_assert_scalar" in n["target"]]

    def test_only_what_pytorch_leaves_unchecked_is_asserted(self):
        spec = "dims:\n  a: {min: 1, max: 9}\n  b: {min: 3}\n  c: {min: 2, auto: true}\nguards: [b % 2 == 0 and b > 0]"
        self.assertEqual(
            self.messages(graph({"x": "f32[a, b, c, 2*b + 1]"}, "return (x,)", spec=spec)),
            [
                "expected x.size(3) to be 2*b + 1, where b is x.size(1)",
                "expected a >= 1, where a is x.size(0) (the range of the dim)",
                "expected b % 2 == 0, where b is x.size(1) (promised in the spec)",
            ],
        )

    def test_guard_on_data_follows_its_symbol_and_precedes_its_node(self):
        text = graph({"x": "f32[6]", "t": "i64[]"}, "k = aten.item(%t)", "y = aten.new_ones(%x, [%k])", "return (y,)")
        self.assertEqual(self.operators(text), "item ge _assert_scalar new_ones")

    def test_dims_get_names_that_the_loader_takes(self):
        spec = "dims:\n  users: {max: 5}\n  s0: {min: 3}\n  N: {}"
        ranges = self.record(graph({"x": "f32[users, s0, N]"}, "return (x,)", spec=spec))["range_constraints"]
        self.assertEqual(
            {name: tuple(r.values()) for name, r in ranges.items()}, {"s1": (0, 5), "s0": (3, None), "s2": (0, None)}
        )

    def test_a_choice_within_a_condition_is_not_recorded(self):
        inner = "big = operator.gt(%n, 7)", "a = torch.sym_ite(%big, 2, 5)", "m = torch.sym_min(%a, %n)"
        text = sized(*inner, "wide = operator.ge(%m, 4)", "k = torch.sym_ite(%wide, %m, %n)")
        sizes = self.record(text)["graph_module"]["graph"]["tensor_values"]["y"]["sizes"]
        self.assertRegex(sizes[0]["as_expr"]["expr_str"], r"^Symbol\('u\d+'")

    def test_old_loaders_see_no_size_that_is_0_at_the_examples(self):
        """They would fix the dim."""
        spec = "dims:\n  n: {min: 3, example: 3}"
        text = graph({"x": "f32[n]"}, "y = aten.slice.Tensor(%x, 0, 3)", "return (y,)", spec=spec)
        sizes = self.record(text, "torch-2.8")["graph_module"]["graph"]["tensor_values"]["y"]["sizes"]
        self.assertRegex(sizes[0]["as_expr"]["expr_str"], r"^Symbol\('u\d+'")

    def test_no_range_is_open_below_and_ends_under_2(self):
        """2.6 cannot read one."""
        text = sized(
            "third = operator.floordiv(%n, -0.3)",
            "k0 = torch.sym_int(%third)",
            "k = operator.neg(%k0)",
            limits="min: 4",
        )
        for target in ("torch-2.6", "torch-2.8"):
            ranges = self.record(text, target)["range_constraints"].values()
            self.assertTrue(all(r["min_val"] is not None or r["max_val"] is None or r["max_val"] >= 2 for r in ranges))

    def test_each_run_time_symbol_stands_alone_somewhere(self):
        """The loader binds it there."""
        text = graph(
            {"x": "f32[3, 4]"},
            "found = aten.nonzero(%x)",
            "rest = aten.slice.Tensor(%found, 0, 1)",
            "count = aten.sym_size.int(%rest, 0)",
            "tenths = operator.floordiv(%count, 0.1)",
            "start = torch.sym_int(%tenths)",
            "y = aten.slice.Tensor(%x, 0, %start)",
            "return (y,)",
        )
        record = self.record(text, "torch-2.14")
        for name in filter(lambda name: name[0] == "u", record["range_constraints"]):
            self.assertIn(f"""{{"expr_str": "Symbol('{name}', integer=True)",""", json.dumps(record))

    def test_an_export_that_rounds_a_float_quotient_passes_its_own_check(self):
        text = sized(
            "four = operator.mul(4, %n)", "tenths = operator.floordiv(%four, 0.1)", "k = builtins.round(%tenths)"
        )
        self.fxport("check", "-", stdin=self.fxport("export", "-", stdin=text).stdout)

    def test_a_checked_flag_is_asserted_as_itself(self):
        """As 2.14 traces torch._check(flag.item()). 2.10 cannot decompose an assertion about the choice."""
        text = graph(
            {"flag": "b8[]"},
            "item: Sym(True) = aten.item(%flag)",
            "number: Sym(1) = torch.sym_ite(%item, 1, 0)",
            "same: Sym(True) = operator.eq(%number, 1)",
            'check = aten._assert_scalar(%same, "no")',
            "return (flag,)",
        )
        record = self.record(text)
        nodes = record["graph_module"]["graph"]["nodes"]
        asserted = [node["inputs"][0]["arg"] for node in nodes if "_assert_scalar" in node["target"]]
        self.assertEqual(asserted[-1], {"as_sym_bool": {"as_name": "item"}})
        self.assertIn("as_expr", record["graph_module"]["graph"]["sym_bool_values"]["item"])
        self.assertEqual(record["range_constraints"], {"u0": {"min_val": 1, "max_val": 1}})

    def test_call_structure_that_does_not_fit_is_refused(self):
        pair = '[1, {"type": "builtins.tuple", "context": "null", "children_spec": []}]'
        text = graph({"x": "f32[2]"}, "return (x,)", spec=f"notes: {{out_spec: '{pair}'}}")
        self.assert_fits_from(None, text, "does not describe")

    def test_floats_that_json_lacks(self):
        text = graph({"x": "f32[2]"}, "y = aten.clamp(%x, -inf, nan)", "return (y,)")
        for target, spelling in (("torch-2.6", b'"as_float":-Infinity'), ("torch-2.8", b'"as_float":"NaN"')):
            self.assertIn(spelling, self.entry(self.archive(text, target), "program.json", "model.json"))

    def test_metadata_that_the_loader_cannot_split_is_left_out(self):
        notes = '\nnotes():\n    %y {nn_module_stack: "k,a,b,M", torch_fn: "f;g", custom: "{"}\n'
        self.assertEqual(self.nodes(LINEAR + notes)[-1]["metadata"], {"torch_fn": "f;g"})

    def test_code_in_a_note_is_not_passed_on(self):
        printed = LINEAR.replace("inputs:", "notes:\n  guards_code: '[\"print(1)\"]'\ninputs:")
        self.assertNotIn(
            b"print(1)", self.fxport("export", "-", stdin=printed, status=(0, 1)).stdout.partition(b"proto/model.pb")[0]
        )

    def test_missing_weight_is_a_meta_tensor(self):
        config = json.loads(self.entry(self.archive(LINEAR), "weights_config.json"))["config"]
        self.assertEqual(config["fc.weight"]["tensor_meta"]["device"]["type"], "meta")

    def test_old_layout_pickles_parameters(self):
        self.write("w.safetensors", safetensors(fc__weight=([2, 3], range(6))))
        for flags, rebuild in (
            ([], "_rebuild_meta_tensor_no_storage"),
            (["--weights", "w.safetensors"], "_rebuild_tensor_v2"),
        ):
            saved = zipfile.ZipFile(io.BytesIO(self.entry(self.archive(LINEAR, "torch-2.4", *flags), "state_dict.pt")))
            named = [arg for op, arg, _ in pickletools.genops(self.entry(saved, "data.pkl")) if op.name == "GLOBAL"]
            self.assertEqual(named[:2], ["torch._utils _rebuild_parameter", f"torch._utils {rebuild}"])


class Transforms(TargetTest):
    def test_device_reaches_types_factories_and_weights(self):
        self.write("w.safetensors", safetensors(fc__weight=([2, 3], range(6))))
        text = LINEAR.replace(
            "    return (y,)", "    %z = call_function[target=aten.ones](args = ([2],))\n    return (y, z)"
        )
        archive = self.archive(text, "torch", "--device", "cuda:1", "--weights", "w.safetensors")
        for name in ("model.json", "weights_config.json"):
            self.assertIn(b'{"type":"cuda","index":1}', self.entry(archive, name))
            self.assertNotIn(b"cpu", self.entry(archive, name))
        self.assertIn(b"cuda:1", self.entry(archive, "sample_inputs/model.pt"))
        self.assertIn(b'"name":"device"', self.entry(archive, "model.json"))

    def test_results_that_depend_on_the_device_follow_it(self):
        text = graph(
            {"x": "f32[2, 3]cuda:0", "s": "f32[3]cuda:0"},
            "norm = aten._native_batch_norm_legit_no_training(%x, None, None, %s, %s, 0.1, 1e-05)",
            "mean: f32[3]cuda:0 = operator.getitem(%norm, 1)",
            "return (mean,)",
        )
        moved = self.fxport("export", "-", "--device", "cpu", stdin=text).stdout
        self.assertEqual(
            json.loads(self.fxport("shapes", "-", "--json", stdin=moved).out)["values"]["mean"]["shape"], [0]
        )

    def test_kernel_of_one_device_is_refused(self):
        text = graph(
            {"q": "f32[1, 2, 3, 4]"}, "a = aten._scaled_dot_product_flash_attention_for_cpu(%q, %q, %q)", "return (q,)"
        )
        self.assertIn("only on cpu", self.fxport("export", "-", "--device", "cuda", stdin=text, status=1).err)

    def test_name_of_no_device(self):
        for name in ("gpu", "cuda:", "cuda:-1", "cuda:0x"):
            self.assertIn("not a device", self.fxport("export", "-", "--device", name, stdin=LINEAR, status=2).err)

    def test_strip_drops_paths_from_both_records_and_the_examples(self):
        text = LINEAR + '\nnotes():\n    %y {stack_trace: "File \\"/home/me/net.py\\", line 3", torch_fn: "f;g"}\n'
        self.assertIn(b"/home/me", self.entry(self.archive(text), "model.pb"))
        archive = self.archive(text, "torch", "--strip")
        self.assertFalse(any(b"/home/me" in archive.read(name) for name in archive.namelist()))
        self.assertEqual(self.entry(archive, "sample_inputs/model.pt"), b"")
        self.assertIn(b"f;g", self.entry(archive, "model.json"))


class AsItStands(TargetTest):
    def loaders(self, text, target):
        self.fxport("export", "-", "--target", target, "-o", "m.pt2", stdin=text)
        verdicts = self.report("m.pt2", *(part for release in RELEASES for part in ("--target", release)))["targets"]
        return [verdict["target"] for verdict in verdicts if verdict["loads"]]

    def test_layouts_and_schemas(self):
        wanted = {
            "torch-2.4": RELEASES[:1],
            "torch-2.6": RELEASES[1:],
            "torch-2.8": RELEASES[2:],
            "torch-2.14": RELEASES[3:],
            "fxport": [],
        }
        self.assertEqual({target: self.loaders(LINEAR, target) for target in wanted}, wanted)

    def test_one_result_of_a_subgraph(self):
        lines = ["%g = get_attr[target=g]", "c = higher_order.cond(%p, %g, %g, [%p])", "y = operator.getitem(%c, 0)"]
        text = graph({"p": "b8[]"}, *lines, "return (y,)") + subgraph("g", ["p"], "y = aten.clone(%p)", "return (y,)")
        self.assertEqual(self.loaders(text, "torch-2.6"), ["torch-2.6"])
        self.assertIn(
            "no archive serves both", self.fxport("check", "-", "--target", "torch-2.7", stdin=text, status=1).err
        )

    def test_operators_that_were_left_as_they_are(self):
        text = sized("k = operator.lshift(%n, 1)")
        self.assertEqual(self.loaders(text, "torch-2.13"), RELEASES[4:])
        self.assertEqual(self.loaders(text, "torch"), RELEASES[3:])


if __name__ == "__main__":
    unittest.main()
