"""What arrives in PyTorch: weights, call structure, metadata, odd names and results. Runs under any release."""

import io
import os
import unittest
import zipfile

import torch
from loading import RELEASE, TESTDATA, LoadingTest, graph, subgraph
from torch.testing import assert_close

LIBRARY = torch.library.Library("torchvision", "DEF")
LIBRARY.define("nms(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
LIBRARY.impl("nms", lambda dets, scores, threshold: (scores > threshold).nonzero()[:, 0], "CPU")
LIBRARY.define(
    "roi_align(Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width, "
    "int sampling_ratio, bool aligned) -> Tensor"
)
LIBRARY.impl("roi_align", lambda x, rois, _, h, w, *__: x.new_ones(len(rois), x.shape[1], h, w), "CPU")
LIBRARY.define("halves(Tensor whole, int[] sizes) -> (Tensor, Tensor)")
LIBRARY.impl("halves", lambda whole, sizes: tuple(part.clone() for part in whole.split(sizes)), "CPU")


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(3, 3), torch.nn.Linear(3, 3)
        self.second.weight = self.first.weight
        self.strided = torch.nn.Parameter(torch.randn(8, 6)[1:4, ::2], requires_grad=False)
        self.register_buffer("calls", torch.zeros((), dtype=torch.int64))
        self.register_buffer("scratch", torch.randn(3).bfloat16(), persistent=False)
        self.register_buffer("nothing", torch.zeros(0, 3))
        self.table = torch.randn(3)

    def forward(self, pair, *, scale):
        self.calls.add_(1)
        y = self.second(self.first(pair["a"]) + pair["b"][0]) @ self.strided
        return {
            "y": torch.cat([y, self.nothing]) * scale + self.scratch + self.table + torch.ones(3),
            "calls": self.calls + 0,
        }


def arguments():
    return ({"a": torch.randn(2, 3), "b": [torch.randn(3)]},), {"scale": torch.randn(3)}


def described(program):
    keys = ["stack_trace", "nn_module_stack", "torch_fn", "source_fn_stack"]
    nodes = [
        (n.name, n.target, str(n.args), str(n.kwargs), [n.meta.get(key) for key in keys], str(n.meta.get("val")))
        for n in program.graph.nodes
    ]
    return nodes, program.graph_signature, program.module_call_graph, program.range_constraints, program.dialect


class Reexport(LoadingTest):
    def setUp(self):
        super().setUp()
        args, kwargs = arguments()
        program = torch.export.export(Model(), args, kwargs, preserve_module_call_signature=("second",))
        self.path = self.saved(program, extra_files={"notes.txt": "kept"})
        self.original = torch.export.load(self.path)

    def test_nothing_is_lost(self):
        program = self.load(self.path)
        self.assertEqual(described(program), described(self.original))
        for part in ("state_dict", "constants"):
            ours, theirs = getattr(program, part), getattr(self.original, part)
            assert_close(dict(ours), dict(theirs), rtol=0, atol=0, check_stride=True)
            self.assertEqual(
                {k: v.requires_grad for k, v in ours.items()}, {k: v.requires_grad for k, v in theirs.items()}
            )
        self.assertEqual(program.state_dict["first.weight"].data_ptr(), program.state_dict["second.weight"].data_ptr())
        assert_close(program.example_inputs, self.original.example_inputs)
        extras = {"notes.txt": ""}
        torch.export.load(self.folder / "out.pt2", extra_files=extras)
        self.assertEqual(extras, {"notes.txt": "kept"})
        args, kwargs = arguments()
        assert_close(program.module()(*args, **kwargs), self.original.module()(*args, **kwargs))

    def test_text_without_weights_gives_meta_tensors_and_examples(self):
        program = self.load(self.fxport("print", self.path).out)
        self.assertTrue(all(weight.is_meta for weight in program.parameters()))
        self.assertIsInstance(program.state_dict["strided"], torch.nn.Parameter)
        (pair,), keywords = program.example_inputs
        self.assertEqual((pair["a"].shape, pair["b"][0].shape, keywords["scale"].shape), ((2, 3), (3,), (3,)))

    def test_strip(self):
        program = self.load(self.path, "--strip")
        self.assertFalse(program.example_inputs)
        self.assertNotIn(os.path.basename(__file__).encode(), (self.folder / "out.pt2").read_bytes())

    def test_there_and_back(self):
        self.fxport("export", self.path, "--device", "cuda:1", "-o", "cuda.pt2")
        program = self.load(self.folder / "cuda.pt2", "--device", "cpu")
        args, kwargs = arguments()
        assert_close(program.module()(*args, **kwargs), self.original.module()(*args, **kwargs))


class Graphs(LoadingTest):
    def test_names_that_python_or_the_loader_would_change(self):
        text = graph(
            {"self": "f32[4]", "lambda": "f32[4]", "input": "f32[4]", "torch": "f32[4]"},
            "top = aten.max.dim(%self, 0)",
            "max_dim = operator.getitem(%top, 0)",
            "sum = aten.add.Tensor(%lambda, %max_dim)",
            "x_01 = aten.add.Tensor(%input, %torch)",
            "return (sum, x_01, max_dim)",
        )
        x = torch.arange(4.0)
        assert_close(self.load(text).module()(x, x, x, x), (x + 3, 2 * x, x[3]))

    def test_several_results_used_whole(self):
        text = graph(
            {"x": "f32[4, 2]"},
            "parts = aten.split.Tensor(%x, 3)",
            "joined = aten.cat(%parts)",
            "last = operator.getitem(%parts, -1)",
            "again = operator.getitem(%parts, 1)",
            "top = aten.max.dim(%x, 0)",
            "return (joined, last, again, top)",
        )
        x = torch.randn(4, 2)
        assert_close(self.load(text).module()(x), (x, x[3:], x[3:], tuple(x.max(0))))

    def test_constants_that_python_must_quote(self):
        text = graph(
            {"x": "f32[2, 2]", "mode": '{value: "it\'s"}', "flag": "{value: true}"},
            "mask = aten.gt.Scalar(%x, 0)",
            "a = aten.masked_fill.Scalar(%x, %mask, -inf)",
            "return (a,)",
        )
        x = torch.tensor([[1.0, -1.0], [0.0, 2.0]])
        assert_close(self.load(text).module()(x, "it's", True), x.masked_fill(x > 0, -torch.inf))

    def test_parameter_named_from(self):
        text = graph({"x": "f32[64]"}, "u = aten.uniform(%x; to: 0.5)", "return (u,)")
        self.assertLessEqual(self.load(text).module()(torch.ones(64)).max(), 0.5)

    def test_mutation_listed_after_the_output(self):
        text = graph(
            {"x": "f32[2]"},
            "y = aten.add.Tensor(%x, 1)",
            "z = aten.mul.Tensor(%x, 5)",
            "return (z, y)",
            spec="outputs:\n  - {kind: user_output}\n  - {kind: user_input_mutation, target: x}",
        )
        x = torch.ones(2)
        assert_close((self.load(text).module()(x), x), (torch.full([2], 5.0), torch.full([2], 2.0)))

    @unittest.skipIf(RELEASE == 6, "2.6 registers map only once it has traced one")
    def test_map(self):
        text = graph(
            {"x": "f32[n, 2]"},
            "%body = get_attr[target=body]",
            "rows = higher_order.map_impl(%body, [%x], [])",
            "out = operator.getitem(%rows, 0)",
            "return (out,)",
            spec="dims:\n  n: {min: 1}",
        ) + subgraph("body", ["row"], "s = aten.sum(%row)", "return (s,)")
        x = torch.randn(3, 2)
        assert_close(self.load(text).module()(x), x.sum(1))

    def test_sizes_that_tracing_would_have_guarded(self):
        text = graph(
            {"x": "f32[n, m]"},
            "head = aten.slice.Tensor(%x, 0, 0, 7)",
            "tail = aten.slice.Tensor(%head, 1, 3, 9223372036854775807, 2)",
            "n = aten.sym_size.int(%x, 0)",
            "m = aten.sym_size.int(%x, 1)",
            "d = operator.sub(%n, 9)",
            "cut = aten.slice.Tensor(%tail, 1, %d)",
            "q = operator.floordiv(%n, %m)",
            "r = operator.mod(%d, %m)",
            "z = aten.new_zeros(%x, [%q, %r])",
            "return (cut, z)",
            spec="dims:\n  n: {}\n  m: {min: 1}",
        )
        programs = [self.load(text)]
        if RELEASE >= 8:
            programs.append(self.decomposed_and_reloaded(programs[0]))
        for n, m in [(3, 2), (8, 12), (10, 9), (20, 4)]:
            x = torch.randn(n, m)
            for program in programs:
                assert_close(program.module()(x), (x[:7, 3::2][:, n - 9 :], torch.zeros(n // m, (n - 9) % m)))

    def test_sizes_from_data(self):
        item = "aten.item" if RELEASE > 4 else "aten._local_scalar_dense"
        text = graph(
            {"x": "f32[n]", "end": "i64[]"},
            f"k = {item}(%end)",
            "head = aten.slice.Tensor(%x, 0, 0, %k)",
            "found = aten.nonzero(%head)",
            "distinct = aten._unique2(%x, True, False, True)",
            "counts = operator.getitem(%distinct, 2)",
            "return (found, counts)",
            spec="dims:\n  n: {min: 2}",
        )
        x = torch.tensor([1.0, 0.0, 1.0, 2.0])
        for end in (3, -2, 9):
            assert_close(self.load(text).module()(x, torch.tensor(end)), (x[:end].nonzero(), torch.tensor([1, 2, 1])))

    def test_sizes_that_the_loader_cannot_decide(self):
        text = graph(
            {"x": "f32[7, 2]", "flags": "b8[1]"},
            "found = aten.nonzero(%flags)",
            "k = aten.sym_size.int(%found, 0)",
            "rest = aten.slice.Tensor(%x, 0, %k)",
            "odd = aten.slice.Tensor(%rest, 0, 1, None, 2)",
            "turned = aten.t(%odd)",
            "return (turned,)",
        )
        module, x = self.load(text).module(), torch.randn(7, 2)
        for flag in (False, True):
            assert_close(module(x, torch.tensor([flag])), x[int(flag) :][1::2].t())

    def test_a_size_that_is_0_at_the_examples_fixes_no_dim(self):
        spec = "dims:\n  n: {min: 3, example: 3}"
        text = graph({"x": "f32[n, 2]"}, "rest = aten.slice.Tensor(%x, 0, 3)", "return (rest,)", spec=spec)
        program, x = self.load(text), torch.randn(5, 2)
        assert_close(program.module()(x), x[3:])
        self.assertTrue(next(iter(program.graph.nodes)).meta["val"].shape[0].node.expr.is_Symbol)

    def test_a_quotient_of_even_numbers(self):
        text = graph(
            {"x": "f32[n]"},
            "long = aten.repeat.default(%x, [8])",
            "halved = aten.slice.Tensor(%long, 0, 0, -10, 2)",
            "length = aten.sym_size.int(%halved, 0)",
            "fifth = operator.floordiv(%length, 5)",
            "few = aten.new_ones.default(%x, [%fifth])",
            "return (few,)",
            spec="dims:\n  n: {min: 1, example: 6}",
        )
        program = self.load(text)
        assert_close(program.module()(torch.randn(9)), torch.ones(6))
        size = list(program.graph.nodes)[-2].meta["val"].shape[0].node.expr
        self.assertTrue(size.subs(dict.fromkeys(size.free_symbols, 9)).is_Integer, size)

    def test_a_size_that_is_0_at_the_examples_ties_no_dims(self):
        text = graph(
            {"x": "f32[m, n]"},
            "m = aten.sym_size.int(%x, 0)",
            "n = aten.sym_size.int(%x, 1)",
            "spare = operator.sub(%n, %m)",
            "ones = aten.new_ones.default(%x, [%spare])",
            "return (ones,)",
            spec="dims:\n  m: {example: 4}\n  n: {example: 4}\nguards:\n  - n >= m",
        )
        assert_close(self.load(text).module()(torch.randn(2, 5)), torch.ones(3))

    @unittest.skipIf(RELEASE < 8, "needs floats and choices of sizes")
    def test_a_choice_between_a_size_and_data(self):
        text = graph(
            {"x": "f32[n]", "t": "i64[]"},
            "n = aten.sym_size.int(%x, 0)",
            "k = aten.item(%t)",
            "small = operator.lt(%n, 5)",
            "chosen = torch.sym_ite(%small, %n, %k)",
            "share = operator.floordiv(%chosen, 2.5)",
            "y = aten.add.Tensor(%x, %share)",
            "return (y,)",
            spec="dims:\n  n: {example: 3}",
        )
        module = self.load(text).module()
        for size, added in ((3, 1.0), (6, 4.0)):
            assert_close(module(torch.zeros(size), torch.tensor(11)), torch.full([size], added))

    @unittest.skipIf(RELEASE < 8, "needs bitwise operators on sizes")
    def test_bits_of_a_shifted_size(self):
        text = graph(
            {"x": "f32[n]"},
            "n = aten.sym_size.int(%x, 0)",
            "far = operator.add(%n, 70)",
            "gone = operator.rshift(1000, %far)",
            "below = operator.sub(%gone, 2)",
            "bits = operator.xor(%below, %n)",
            "y = aten.mul.Tensor(%x, %bits)",
            "return (y,)",
            spec="dims:\n  n: {min: 4, max: 12}",
        )
        assert_close(self.load(text).module()(torch.ones(5)), torch.full([5], float(-2 ^ 5)))


class Pickled(LoadingTest):
    def test_views_and_ties_of_a_pickle(self):
        model = torch.nn.Sequential(
            torch.nn.Linear(2, 2, dtype=torch.cfloat), torch.nn.Linear(2, 2, dtype=torch.cfloat)
        )
        model[1].weight = model[0].weight
        model[0].bias.data, model[1].bias.data = model[0].bias.data.conj(), torch._neg_view(model[1].bias.data)
        source = self.saved(torch.export.export(model, (torch.ones(2, dtype=torch.cfloat),)))
        wanted = model.state_dict(keep_vars=True)
        if RELEASE >= 10:  # raw entries cannot say all this, and a pickle beside them takes their place
            torch.save(wanted, pickle := io.BytesIO())
            with zipfile.ZipFile(source, "a") as archive:
                archive.writestr(archive.namelist()[0].split("/")[0] + "/data/weights/model.pt", pickle.getvalue())
        assert_close(dict(self.load(source).state_dict), dict(wanted), rtol=0, atol=0)
        self.fxport("export", source, "--target", f"torch-2.{min(RELEASE, 8)}", "-o", "old.pt2")
        state = torch.export.load(self.folder / "old.pt2").state_dict
        assert_close(dict(state), dict(wanted), rtol=0, atol=0)
        self.assertIs(state["0.weight"], state["1.weight"])


class CustomOperators(LoadingTest):
    def test_with_signatures(self):
        folder = TESTDATA / "custom_ops"
        program = self.load(folder / "detector_head.fx", "--ops", folder / "torchvision.yaml")
        targets = [node.target for node in program.graph.nodes]
        self.assertIn(torch.ops.torchvision.nms.default, targets)
        self.assertIn(torch.ops.torchvision.roi_align.default, targets)
        args, _ = program.example_inputs
        pooled = program.module()(*(torch.ones(arg.shape) for arg in args))
        self.assertEqual(torch.utils._pytree.tree_leaves(pooled)[0].shape[1:], (8, 7, 7))

    def test_without_signatures(self):
        for arguments in ("; whole: %x, sizes: [1, 3]", "%x, [1, 3]"):
            text = graph(
                {"x": "f32[4]"},
                f"both = torchvision.halves({arguments})",
                "a: f32[1] = operator.getitem(%both, 0)",
                "b: f32[3] = operator.getitem(%both, 1)",
                "return (b, a)",
            )
            x = torch.arange(4.0)
            if RELEASE < 8 and arguments[0] == "%":
                self.assert_refused(text)
            else:
                assert_close(self.load(text).module()(x), (x[1:], x[:1]))


if __name__ == "__main__":
    unittest.main()
