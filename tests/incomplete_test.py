"""An input that lacks guards or constants' values gets no answer that depends on them."""

from archive_support import ArchiveTest, floats, safetensors
from support import TESTDATA


def printed(inputs='x: "f32[s0]"', signature="x: USER_INPUT", ranges="s0: VR[2, 64]", body=""):
    return f"""ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, {inputs}):
            {body}
            half: "f32[14]" = torch.ops.aten.new_ones.default(x, [14])
            return (half,)
Graph signature:
    {signature}
    half: USER_OUTPUT
Range constraints: {{{ranges}}}
"""


DYNAMIC = printed()
STATIC = printed('x: "f32[28]"', ranges="")
CONSTANT = printed('x: "f32[28]", scale', "x: USER_INPUT\n    scale: USER_INPUT", "")
PARAMETER = 'p_w: "f32[1]", x: "f32[s0]"', "p_w: PARAMETER target='w'\n    x: USER_INPUT"
WEIGHTED = printed(*PARAMETER)
WEIGHTS = safetensors({"w": ("F32", [1], floats(2))})


class Incomplete(ArchiveTest):
    def spec(self, text):
        return "--spec", self.write("spec.yaml", text)

    def assert_incomplete(self, source, *flags):
        done = self.fxport("export", "-", *flags, "-o", "out.pt2", stdin=source, status=1)
        self.assertIn("error[incomplete-input]", done.err)
        self.assertIn("--assume-complete", done.err)
        self.assertFalse((self.folder / "out.pt2").exists())

    def dynamic_codes(self, source, *flags):
        return [d["code"] for d in self.report("-", "--dynamic", "x:0", *flags, stdin=source)["diagnostics"]]

    def forms_of(self, source):
        return [self.fxport("print", "-", "--style", style, stdin=source).stdout for style in ("node", "python")]

    def test_a_dynamic_dim_needs_its_guards(self):
        self.assert_incomplete(DYNAMIC)
        self.assertTrue(self.report("-", stdin=DYNAMIC)["ok"])
        self.assertEqual(self.dynamic_codes(DYNAMIC), ["incomplete-input"])
        self.export(STATIC, target="torch")

    def test_a_list_of_guards_is_whole(self):
        self.assertEqual(self.dynamic_codes(DYNAMIC, *self.spec("traced_guards: []")), [])
        archive = self.export(DYNAMIC, *self.spec("traced_guards: [s0 // 2 == 14]"), target="torch")
        self.fxport("shapes", "-", "--dim", "s0=29", stdin=archive)
        self.fxport("shapes", "-", "--dim", "s0=56", stdin=archive, status=1)
        for form in self.forms_of(archive):
            self.export(form, target="torch")

    def test_other_specs_state_nothing(self):
        for spec in ("guards: [s0 % 2 == 0]", "inputs:\n  x: f32[56]", "traced_guards:"):
            with self.subTest(spec):
                self.assert_incomplete(DYNAMIC, *self.spec(spec))
        self.assert_incomplete(STATIC, *self.spec("dims: {n: {min: 2}}\ninputs:\n  x: f32[n]"))

    def test_a_constant_needs_its_value(self):
        self.assert_incomplete(CONSTANT)
        self.assert_incomplete(CONSTANT, *self.spec("traced_guards: []"))
        self.export(CONSTANT, *self.spec("inputs: {scale: {value: 0.5}}"), target="torch")

    def test_printing_does_not_complete_it(self):
        with_a_range = printed('x: "f32[2*s0]"', ranges="s0: VR[2, 64], 2*s0: VR[8, 20]")
        for source in (DYNAMIC, CONSTANT, with_a_range):
            for form in self.forms_of(source):
                self.assert_incomplete(form)

    def test_only_an_archive_that_runs_is_refused(self):
        self.export(WEIGHTED, target="torch")
        self.assert_incomplete(WEIGHTED, "--weights", self.write("w", WEIGHTS))

    def test_a_release_that_saves_no_guards(self):
        for release, known in ("2.4", True), ("2.6", False), ("2.8", False), ("2.10", True), ("2.14", True):
            with self.subTest(release):
                archive = (TESTDATA / f"torch_archives/{release}.pt2").read_bytes()
                for form in (archive, *self.forms_of(archive)):
                    self.assertEqual(b"guards_left_out_by: save" in self.forms_of(form)[0], not known)
                self.export(archive, target="torch")

    def test_parameters_require_gradients(self):
        self.assertIn(b"f32[1] requires_grad", self.forms_of(WEIGHTED)[0])
        frozen = self.fxport("print", "-", *self.spec("inputs: {p_w: {requires_grad: false}}"), stdin=WEIGHTED).stdout
        self.assertNotIn(b"requires_grad", self.forms_of(self.forms_of(frozen)[1])[0])

    def test_a_written_parameter_was_frozen(self):
        text = printed(*PARAMETER, body='more: "f32[1]" = torch.ops.aten.add_.Tensor(p_w, 1)')
        self.assertIn(b'p_w: {type: "f32[1]", kind', self.forms_of(text)[0])

    def test_an_archive_does_not_complete_it(self):
        for source in (DYNAMIC, CONSTANT):
            self.assert_incomplete(self.export(source))
        self.assert_incomplete(self.export(WEIGHTED, target="torch"), "--weights", self.write("w", WEIGHTS))
        saved = self.export((TESTDATA / "torch_archives/2.8.pt2").read_bytes(), target="torch")
        self.assertIn(b"guards_left_out_by: save", self.forms_of(saved)[0])

    def test_the_statement_lasts(self):
        for source in (DYNAMIC, CONSTANT):
            archive = self.export(source, "--assume-complete", target="torch")
            for form in (archive, *self.forms_of(archive)):
                self.export(form, target="torch")

    def test_format_1_0_shows_where_it_came_from(self):
        """The released fxport wrote these from DYNAMIC."""
        bare, running = ((TESTDATA / f"migrations/printed.{target}.pt2").read_bytes() for target in ("fxport", "torch"))
        self.assert_incomplete(bare)
        self.assertEqual(self.dynamic_codes(self.export(running, target="torch")), ["incomplete-input"])
