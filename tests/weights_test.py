"""Weights: where they come from, what must fit, and that damage to them is seen."""

import json
import resource

from archive_support import (
    BIAS,
    LINEAR,
    RECORD,
    TENSORS,
    WEIGHT,
    WEIGHT_LIST,
    ArchiveTest,
    decode,
    encode,
    entries_of,
    flipped,
    floats,
    packed,
    safetensors,
    with_header,
    zipped,
)
from bench.graphs import program

TARGETS = ("fxport", "torch", "torch-2.8", "torch-2.4")
NAME, STORAGE, DTYPE, SIZES, STRIDES, OFFSET, PICKLED = 1, 2, 3, 4, 5, 6, 11

TIED = """---
inputs:
  a: {type: "f32[3, 2]", kind: parameter, target: embed}
  b: {type: "f32[3, 2]", kind: parameter, target: head}
---
graph():
    %a = placeholder[target=a]
    %b = placeholder[target=b]
    %c = call_function[target=aten.add.Tensor](args = (%a, %b))
    return (c,)
"""


def stored_weights(archive):
    return [content for name, content in entries_of(archive).items() if "/weight_" in name]


def first_listed(archive):
    return decode(decode(entries_of(archive)[WEIGHT_LIST])[1][0])


class Weights(ArchiveTest):
    def refusal(self, weights, code="bad-weights"):
        path = self.write("given/weights", weights)
        done = self.fxport("export", "-", "--weights", path, stdin=LINEAR, status=1)
        self.assertIn(f"error[{code}]", done.err)
        self.assertEqual(done.stdout, b"")
        return done.err

    def with_first_weight(self, changes):
        entries = entries_of(self.linear())
        first, *rest = decode(entries[WEIGHT_LIST])[1]
        return zipped({**entries, WEIGHT_LIST: encode({1: [encode({**decode(first), **changes}), *rest]})})

    def test_values_survive_every_layout(self):
        for target in TARGETS:
            with self.subTest(target):
                archive = self.linear(target)
                self.assertEqual(archive.count(WEIGHT), 1)
                self.assertEqual(self.report("-", stdin=archive, status=0)["diagnostics"], [])
                self.assertEqual(stored_weights(self.export(archive)), [WEIGHT, BIAS])
                self.assertEqual(stored_weights(self.export(weights=archive)), [WEIGHT, BIAS])

    def test_the_record_does_not_depend_on_them(self):
        self.assertEqual(entries_of(self.linear())[RECORD], entries_of(self.export())[RECORD])

    def test_tensors_that_no_input_takes_are_left_out(self):
        given = safetensors({"unused": ("F6_E2M3", [4], b"abc"), **TENSORS})
        self.assertEqual(self.export(weights=given), self.linear())

    def test_missing_values_are_one_warning_and_never_zeros(self):
        for target in TARGETS:
            with self.subTest(target):
                done = self.fxport("export", "-", "--target", target, stdin=LINEAR)
                self.assertEqual(done.err.count("warning[missing-weights]"), 1)
                (found,) = self.report("-", stdin=done.stdout, status=0)["diagnostics"]
                self.assertEqual(found["code"], "missing-weights")
                self.assertIn("2 of 2", found["message"])
                self.assertNotIn("zeros", found["message"])
                self.assertEqual(stored_weights(self.export(weights=done.stdout)), [])
        self.assertEqual(self.report("-", stdin=LINEAR)["diagnostics"], [])

    def test_an_empty_entry_is_a_missing_weight(self):
        entries = entries_of(self.linear("torch"))
        del entries[RECORD]
        (found,) = self.report("-", stdin=zipped({**entries, "model/data/weights/weight_0": b""}))["diagnostics"]
        self.assertEqual(found["code"], "missing-weights")
        self.assertRegex(found["message"], "1 of 2 .*net.weight.* zeros")

    def test_wrong_name_dtype_or_shape(self):
        bias = {"net.bias": TENSORS["net.bias"]}
        self.assertIn("does not list the parameter 'net.weight'", self.refusal(safetensors(bias)))
        for name in ("net.wieght", "module.net.weight"):
            self.assertIn(f"it lists '{name}'", self.refusal(safetensors({name: TENSORS["net.weight"], **bias})))
        for dtype, shape, words in (("I32", [3, 2], "i32[3, 2]"), ("F32", [2, 3], "f32[2, 3]"), ("X", [], "unknown")):
            self.assertIn(words, self.refusal(safetensors({"net.weight": (dtype, shape, WEIGHT), **bias})))

    def test_safetensors_that_lie(self):
        def tensor(shape, *offsets):
            return {"dtype": "F32", "shape": shape, "data_offsets": offsets}

        twice = json.dumps({"a": tensor([1], 0, 4), "b": tensor([1], 4, 8)}).replace('"b"', '"a"').encode()
        for content, words in [
            (safetensors(TENSORS)[:-1], "past the end"),
            (safetensors(TENSORS)[:30], "within its header"),
            (with_header({"a": tensor([3], 0, 8)}, WEIGHT), "but has 8 bytes"),
            (with_header({"a": tensor([2**62, 4], 0, 0)}), "but has 0 bytes"),
            (with_header({"a": tensor([1], 8, 4)}, WEIGHT), "offsets in order"),
            (with_header({"a": tensor([-1], 0, 4)}, WEIGHT), "negative"),
            (with_header({"a": tensor([1] * 65, 0, 4)}, WEIGHT), "at most 64"),
            (with_header({"a": tensor([2], 0, 8), "b": tensor([2], 4, 12)}, WEIGHT), "overlaps"),
            (with_header({"a": {"dtype": "F32"}}), "lacks"),
            (with_header(twice, WEIGHT), "twice"),
            (with_header(b'{"a": '), "expected"),
            (zipped({"m/data.pkl": b""}), "torch.save checkpoint"),
            (b"hello", "is text"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refusal(content))

    def test_shards(self):
        for name, tensor in TENSORS.items():
            self.write(f"given/{name}.safetensors", safetensors({name: tensor}))
        places = {name: f"{name}.safetensors" for name in TENSORS}
        index = self.write("given/index.json", json.dumps({"metadata": {"total_size": 36}, "weight_map": places}))
        self.assertEqual(self.export(LINEAR, "--weights", index), self.linear())
        for shard, words in [
            ("../given/net.bias.safetensors", "not a file beside it"),
            (str(index.parent / "net.bias.safetensors"), "not a file beside it"),
            ("net.weight.safetensors", "does not hold it"),
        ]:
            self.assertIn(words, self.refusal(json.dumps({"weight_map": {**places, "net.bias": shard}})))

    def test_more_shards_than_open_files(self):
        tensors = {f"w{i}": ("F32", [1], floats(i)) for i in range(100)}
        types = {name: f'{{type: "f32[1]", kind: parameter, target: {name}}}' for name in tensors}
        graph = self.write("g.fx", "\n".join(program(["n: {}"], types | {"x": "f32[n]"}, [], "x")))
        for name, tensor in tensors.items():
            self.write(name, safetensors({name: tensor}))
        self.write("index.json", json.dumps({"weight_map": {name: name for name in tensors}}))

        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

        self.fxport("export", graph, "--weights=index.json", "-o", "sharded.pt2", preexec_fn=few_files)
        self.fxport("export", graph, "--weights", self.write("whole", safetensors(tensors)), "-o", "whole.pt2")
        self.assertEqual((self.folder / "sharded.pt2").read_bytes(), (self.folder / "whole.pt2").read_bytes())

    def test_tied_weights_are_stored_once_and_stay_tied(self):
        archive = self.export(TIED, weights=safetensors({"embed": TENSORS["net.weight"]}, head="embed"))
        self.assertEqual(stored_weights(archive), [WEIGHT])
        for target in TARGETS:
            self.assertEqual(stored_weights(self.export(self.export(archive, target=target))), [WEIGHT])
        fresh = floats(*range(6))
        replaced = self.export(archive, weights=safetensors({"head": ("F32", [3, 2], fresh)}))
        self.assertEqual(stored_weights(replaced), [fresh])

    def test_a_constant_keeps_its_values_where_a_state_dict_lacks_it(self):
        source = LINEAR.replace("kind: parameter, target: net.bias", "kind: constant, target: net.bias")
        archive, fresh = self.export(source, weights=safetensors(TENSORS)), floats(*range(6))
        replaced = self.export(archive, weights=safetensors({"net.weight": ("F32", [3, 2], fresh)}))
        self.assertEqual(stored_weights(replaced), [fresh, BIAS])

    def test_a_flipped_bit_is_caught_by_check_and_export_and_not_read_by_inspect(self):
        for target in TARGETS:
            with self.subTest(target):
                archive = self.linear(target)
                damaged = flipped(archive, archive.index(WEIGHT) + 5)
                self.assert_refused(damaged, "bad-archive", "checksum")
                self.fxport("inspect", "-", stdin=damaged)

    def test_strides_are_kept(self):
        archive = self.export(self.with_first_weight({STRIDES: packed(1, 3)}))
        self.assertEqual(first_listed(archive)[STRIDES], [packed(1, 3)])

    def test_safetensors_get_the_strides_that_the_graph_states(self):
        given = safetensors({"embed": TENSORS["net.weight"]}, head="embed")
        by_columns = floats(1.5, 3.5, 5.5, 2.5, 4.5, 6.5)
        for stated, stored, strides in [
            ("[1, 3]", by_columns, [packed(1, 3)]),
            ("[2, 1]", WEIGHT, None),
            ("[0, 1]", WEIGHT, None),
        ]:
            archive = self.export(TIED.replace("f32[3, 2]", f"f32[3, 2]{stated}"), weights=given)
            self.assertEqual(stored_weights(archive), [stored])
            self.assertEqual(first_listed(archive).get(STRIDES), strides)

    def test_weight_lists_that_lie(self):
        for changes, code, words in [
            ({STRIDES: packed(3, 1)}, "bad-archive", "reach past"),
            ({STRIDES: packed(2**62, 1)}, "bad-archive", "reach past"),
            ({OFFSET: 1}, "bad-archive", "reach past"),
            ({OFFSET: -1}, "bad-archive", "negative"),
            ({STRIDES: packed(-2, 1)}, "bad-archive", "negative"),
            ({STRIDES: packed(1)}, "bad-archive", "rank"),
            ({SIZES: packed(2**40, 2**40), STRIDES: packed(0, 0)}, "bad-archive", "impossibly many"),
            ({STORAGE: 9}, "bad-archive", "missing"),
            ({DTYPE: 0}, "bad-archive", "no dtype"),
            ({NAME: b"\xff"}, "bad-archive", "UTF-8"),
            ({NAME: b"net.bias"}, "bad-archive", "twice"),
            ({NAME: b"other"}, "bad-archive", "does not list"),
            ({SIZES: packed(2, 3)}, "bad-weights", "f32[2, 3]"),
            ({PICKLED: 1}, "unsafe-content", "pickle"),
        ]:
            with self.subTest(words):
                self.assert_refused(self.with_first_weight(changes), code, words)

    def test_a_pickle_does_not_come_in_as_a_weight(self):
        self.refusal(self.with_first_weight({PICKLED: 1}), "unsafe-content")
