"""Reading the archives that torch.export.save writes."""

import json
import struct
import zipfile

from torch_archives import RECORDS, RELEASES, Archive, ArchiveTest, graph, node, root_call, saved_by

WEIGHTS = "model_weights_config.json"


def reversed_keys(value):
    """Everything but the tables of types and of metadata, whose order is kept in the program."""
    if isinstance(value, dict):
        ordered = value if "stack_trace" in value or "x" in value else reversed(value)
        return {key: reversed_keys(value[key]) for key in ordered}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


class RecordTest(ArchiveTest):
    def printed(self, archive):
        return self.fxport("print", self.path(archive)).out

    def test_every_release_gives_the_same_types(self):
        for release in RELEASES:
            with self.subTest(release):
                self.assertEqual(self.diagnostics(self.archive(release)), [])
                symbolic = json.loads(self.fxport("shapes", saved_by(release), "--json").out)["values"]
                rows = symbolic["x"]["shape"][0]
                values = json.loads(self.fxport("shapes", saved_by(release), "--json", "--dim", f"{rows}=5").out)
                self.assertIn({"dtype": "f32", "shape": [15]}, values["values"].values())
                self.assertIn({"dtype": "i64", "shape": [5]}, values["values"].values())
                self.fxport("shapes", saved_by(release), "--dim", f"{rows}=65", status=1)

    def test_only_results_in_use_get_a_getitem(self):
        archive = self.archive().replace('"getitem"', '"max_1_unused_0"').replace('"getitem_1"', '"max_1_unused_1"')
        text = self.printed(archive)
        self.assertIn("(args = (%max_1, 1)", text)
        self.assertNotIn("(args = (%max_1, 0)", text)

    def test_key_order_spacing_and_unknown_keys_do_not_matter(self):
        archive = self.archive()
        wanted = self.printed(archive)
        record = reversed_keys(json.loads(archive[RECORDS]))
        record["later"] = node(record, "matmul")["later"] = {"a": [1.5e300, None, "\u00e9"]}
        archive[RECORDS] = json.dumps(record, indent="\t").replace('"target"', '"t\\u0061rget"')
        self.assertEqual(self.printed(archive), wanted)

    def test_inputs_are_taken_by_name(self):
        edited = self.edited(lambda record: node(record, "matmul")["inputs"].reverse())
        self.assertEqual(self.printed(edited), self.printed(self.archive()))

    def test_strings_survive_the_edges_of_the_window(self):
        trace = "".join(f'{"x" * (i % 19)}\u00e9\U0001f600"\\\n' for i in range(90000))
        archive = self.edited(lambda record: node(record, "matmul")["metadata"].update(stack_trace=trace))
        for compression in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            again = Archive(self.fxport("export", self.write("long.pt2", archive.zipped(compression))).stdout)
            self.assertEqual(node(json.loads(again[RECORDS]), "matmul")["metadata"]["stack_trace"], trace)

    def test_a_changed_byte_in_a_long_record_is_caught(self):
        archive = self.edited(lambda record: record.update(padding="a" * 200000))
        path = self.write("damaged.pt2", archive.zipped().replace(b"aaaa", b"aaab", 1))
        self.assertIn("checksum", self.fxport("print", path, status=1).err)

    def test_integers_keep_all_64_bits(self):
        def with_factor(factor):
            return self.edited(lambda record: node(record, "aten.mul")["inputs"][1].update(arg={"as_int": factor}))

        for factor in (2**64 - 1, 2**63 - 1, -(2**63), 2**53 + 1):
            self.assertIn(f", {factor})", self.printed(with_factor(factor)))
        self.assert_refused(with_factor(2**64), "limit", "64 bits")

    def test_versions_out_of_range_are_named(self):
        for version, words in (({"major": 9, "minor": 1}, "9.1"), ({"major": 4, "minor": 2}, "4.2"), (2, "2.0")):
            for other in ({}, {"graph_module": []}):
                changes = {"schema_version": version, **other}
                archive = self.edited(lambda record, changes=changes: record.update(changes))
                self.assert_refused(archive, "unsupported-version", f"schema {words}", "5 to 8.20")

    def test_a_newer_minor_is_read_as_far_as_it_is_understood(self):
        newer = self.edited(lambda record: record["schema_version"].update(minor=99))
        self.assertEqual(self.diagnostics(newer), [])
        self.assert_refused(newer.replace('"as_sym_ints"', '"as_quaternions"'), "unsupported-version", "as_quaternions")
        self.assert_refused(
            self.archive().replace('"as_sym_ints"', '"as_quaternions"'), "bad-archive", "as_quaternions"
        )

    def test_malformed_records(self):
        cases = [
            (lambda r: node(r, "matmul").pop("inputs"), "bad-archive", 'lacks "inputs"'),
            (lambda r: node(r, "matmul").update(target=3), "bad-archive", "expected a string"),
            (lambda r: node(r, "matmul").update(name="a\0b"), "bad-archive", "NUL"),
            (lambda r: graph(r)["tensor_values"].pop("matmul"), "bad-archive", "'matmul' has no type"),
            (lambda r: graph(r)["tensor_values"]["x"]["strides"].pop(), "bad-archive", "2 sizes and 1 strides"),
            (lambda r: graph(r)["tensor_values"]["x"].update(dtype=99), "bad-archive", "dtype"),
            (lambda r: graph(r)["tensor_values"]["x"].update(sizes=[{"as_int": 1}] * 65), "limit", "64"),
            (lambda r: graph(r)["tensor_values"]["matmul"].update(dtype=5), "annotation-mismatch", "i64"),
            (lambda r: graph(r)["inputs"].reverse(), "bad-archive", "signature"),
            (lambda r: graph(r)["outputs"].pop(), "bad-archive", "outputs"),
            (lambda r: graph(r)["nodes"].reverse(), "undefined-name", "not defined"),
            (lambda r: r["range_constraints"].update(s0={"min_val": 3, "max_val": 2}), "bad-archive", "empty"),
            (lambda r: r.update(later=json.loads("[" * 600 + "]" * 600)), "limit", "nested"),
        ]
        for change, code, words in cases:
            with self.subTest(words):
                self.assert_refused(self.edited(change), code, words)

    def test_a_key_that_is_nearly_a_known_one_is_not_taken_for_it(self):
        for key, words in [("targe", "lacks"), ("targets", "lacks"), ("target\0", "0x00"), ("", "lacks")]:
            with self.subTest(key):
                self.assert_refused(self.archive().replace('"target":', f'"{key}":'), "bad-archive", words)

    def test_a_repeated_key_is_refused(self):
        archive = self.archive().replace('"guards_code":', '"guards_code": [], "guards_code":')
        self.assert_refused(archive, "bad-archive", '"guards_code" twice')


class GuardCodeTest(ArchiveTest):
    def guarded(self, code):
        return self.edited(lambda record: record.update(guards_code=[code]))

    def allowed(self, archive):
        path = self.path(archive)
        rows = json.loads(self.fxport("shapes", path, "--json").out)["values"]["x"]["shape"][0]
        runs = {n: self.fxport("shapes", path, "--dim", f"{rows}={n}", status=(0, 1)) for n in range(3, 8)}
        return [n for n, done in runs.items() if done.returncode == 0]

    def test_paths_lead_to_inputs(self):
        for code in (
            "math.trunc(L['x'].size()[0] / 2) == 2",
            "L['extra']['shift'].size()[0] // 2 == L['x'].stride()[0]",
            "L['kwargs']['extra']['shift'].size(0) > L['scale'] and L['flat_args'][0].size()[-2] < 6",
        ):
            with self.subTest(code):
                self.assertEqual(self.allowed(self.guarded(code)), [4, 5])

    def test_star_args(self):
        archive = self.guarded("L['inputs'][0].size()[0] % 2 == 0")
        archive.edit_json(lambda record: root_call(record).update(forward_arg_names=["inputs_0", "inputs_1", "extra"]))
        self.assertEqual(self.allowed(archive), [4, 6])

    def test_a_guard_that_cannot_be_read_is_kept_and_reported(self):
        for code in ("L['nobody'].size()[0] == 4", "math.gamma(L['x'].size()[0]) > 2", "L['x'].size()[7] == 1"):
            with self.subTest(code):
                (found,) = self.diagnostics(self.guarded(code))
                self.assertIn(code, found["message"])
                again = Archive(self.fxport("export", self.path(self.guarded(code))).stdout)
                self.assertIn(code, json.loads(again[RECORDS])["guards_code"])

    def test_the_range_of_a_derived_size_counts(self):
        def narrow(record):
            (rows,) = record["range_constraints"]
            record["range_constraints"][f"2*{rows} + 1"] = {"min_val": 9, "max_val": 11}

        self.assertEqual(self.allowed(self.edited(narrow)), [4, 5])


class WeightsTest(ArchiveTest):
    def test_values_views_and_ties_of_every_release(self):
        for release in RELEASES:
            with self.subTest(release):
                again = Archive(self.fxport("export", saved_by(release)).stdout)
                config = json.loads(again[WEIGHTS])["config"]
                self.assertEqual(config["weight"]["path_name"], config["tied"]["path_name"])
                self.assertEqual(config["weight"]["tensor_meta"]["strides"], [{"as_int": 1}, {"as_int": 2}])
                self.assertEqual([config[name]["is_param"] for name in ("weight", "calls")], [True, False])
                self.assertEqual(again["/" + config["weight"]["path_name"]], struct.pack("<6f", *range(6)))
                self.assertEqual(again["/" + config["calls"]["path_name"]], struct.pack("<q", 7))
                self.assertIn(struct.pack("<3f", 0.5, 1.5, 2.5), again.entries.values())
                self.assertEqual(again["extra/note.txt"], b"kept")

    def test_an_empty_entry_is_a_missing_weight(self):
        archive = self.archive()
        archive["/" + json.loads(archive[WEIGHTS])["config"]["calls"]["path_name"]] = b""
        (found,) = self.diagnostics(archive)
        self.assertEqual(found["code"], "missing-weights")
        self.assertIn("zeros", found["message"])

    def test_lists_that_lie(self):
        for change, words in (
            (lambda weight: weight.update(path_name="weight_9"), "weight_9"),
            (lambda weight: weight.update(tensor_meta=None), "no fixed sizes"),
            (lambda weight: weight["tensor_meta"].update(storage_offset={"as_int": 1}), "'calls'"),
        ):
            archive = self.archive().edit_json(lambda value, change=change: change(value["config"]["calls"]), WEIGHTS)
            self.assert_refused(archive, "bad-archive", words)

    def test_a_pickled_tensor_without_its_storage(self):
        archive = self.archive("2.4")
        state = Archive(archive["state_dict.pt"])
        del state.entries[state.name("data/0")]
        archive["state_dict.pt"] = state.zipped()
        self.assert_refused(archive, "bad-archive", "not there")

    def test_pickled_tensors_of_other_kinds_are_kept(self):
        archive = self.archive("2.6")
        constants = Archive(archive["constants.pt"]).replace("_rebuild_tensor_v2", "_rebuild_sparse_tensor", "data.pkl")
        archive["constants.pt"] = constants.zipped()
        written = self.fxport("export", self.path(archive), "--target", "torch-2.6").stdout
        self.assertEqual(Archive(written)["constants.pt"], archive["constants.pt"])

    def test_big_endian_weights_are_refused(self):
        archive = self.archive()
        archive["byteorder"] = "big"
        self.assert_refused(archive, "unsupported-version", "big-endian")
