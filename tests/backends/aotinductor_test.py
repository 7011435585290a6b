"""AOTInductor compiles fxport's archive, and the guard holds there. Needs a C++ compiler."""

import unittest

import torch
from converting import BackendTest, half_of_a_size


class Compiling(BackendTest):
    def test_the_guard_holds_in_our_archive(self):
        model, example, dims = half_of_a_size()
        theirs = self.saved(model, example, dims)
        self.assertEqual(self.verdict(theirs, "aotinductor"), ("failed", ["dropped-guard"]))
        ours = self.exported(theirs)
        self.assertEqual(self.verdict(ours, "aotinductor"), ("ok", []))

        # Neither optimizing the wrapper nor precompiling headers pays for one small model.
        quick = {
            "aot_inductor.compile_wrapper_opt_level": "O0",
            "aot_inductor.precompile_headers": False,
            "cpp.simdlen": 0,
        }
        package = torch._inductor.aoti_compile_and_package(
            torch.export.load(ours), package_path=str(self.folder / "compiled.pt2"), inductor_configs=quick
        )
        compiled = torch._inductor.aoti_load_package(package)
        x = torch.randn(1, 3, 29)
        torch.testing.assert_close(compiled(x), model(x))
        with self.assertRaises(RuntimeError):
            compiled(torch.randn(1, 3, 56))


if __name__ == "__main__":
    unittest.main()
