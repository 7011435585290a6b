"""PyTorch bounds x[mask].nonzero() by a product of bounds, which is past int64."""

import io
import zipfile

from support import FxportTest

LARGEST = str(2**63 - 1)
OURS = b"GreaterThan(Integer(1000003), Symbol('u0', integer=True))"
PYTORCHS = b"LessThan(Symbol('u0', integer=True), Integer(1000003))"
PRINTED = """ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[3000, 4000]"):
            found: "i64[u0, 2]" = torch.ops.aten.nonzero.default(x)
            count: "Sym(u0)" = torch.ops.aten.sym_size.int(found, 0)
            le: "Sym(u0 <= BOUND)" = count <= BOUND
            checked = torch.ops.aten._assert_scalar.default(le, "too many")
            return (found,)

Range constraints: {u0: VR[0, BOUND]}
"""


class VastBounds(FxportTest):
    def assert_same(self, source, clean):
        self.write("clean.fx", clean)
        self.assertEqual(self.report("-", stdin=source, status=0)["diagnostics"], [])
        self.fxport("diff", "clean.fx", "-", stdin=source)

    def test_text_and_archives_read_as_with_the_largest_size(self):
        clean = PRINTED.replace("BOUND", LARGEST)
        nodes = self.fxport("print", "-", stdin=clean).out
        modest = PRINTED.replace("BOUND", "1000003")
        exported = zipfile.ZipFile(io.BytesIO(self.fxport("export", "-", stdin=modest).stdout))
        for bound in str(2**63), str(2**65 - 8):
            self.assert_same(PRINTED.replace("BOUND", bound), clean)
            self.assert_same(nodes.replace(LARGEST, bound), clean)
            with zipfile.ZipFile(self.write("vast.pt2", b""), "w") as vast:
                for name in filter(lambda name: "/proto/" not in name, exported.namelist()):
                    vast.writestr(name, exported.read(name).replace(OURS, PYTORCHS).replace(b"1000003", bound.encode()))
                self.assertIn(f"Integer({bound})".encode(), vast.read("model/models/model.json"))
            self.fxport("check", "vast.pt2", "--strict")

    def test_such_a_number_is_refused_where_its_value_counts(self):
        vast = str(2**65)
        for before, after in (("count <= BOUND", f"count + {vast}"), ("u0 <= BOUND", f"u0 <= {vast} - {vast}")):
            source = PRINTED.replace(before, after).replace("BOUND", LARGEST)
            self.assertEqual(self.report("-", stdin=source, status=1)["diagnostics"][0]["code"], "limit")
