"""An export keeps the model's modules, and takes the calls that the model takes. Runs under any release."""

import unittest

import torch
from loading import RELEASE, LoadingTest
from torch.export import Dim, export, unflatten
from torch.testing import assert_close


def module(forward, **children):
    made = type("Module", (torch.nn.Module,), {"forward": forward})()
    for name, child in children.items():
        made.add_module(name, child)
    return made


class Structure(LoadingTest):
    def again(self, model, *args, **options):
        return self.load(self.saved(export(model, args, **options)))

    @unittest.skipIf(RELEASE < 8, "the module paths that these releases trace do not unflatten")
    def test_unflatten_with_an_added_guard_and_a_signature(self):
        inner = module(lambda self, x: x.reshape(-1, 2).sum(1))
        model = module(lambda self, x: self.inner(x + 1) * 3, inner=inner)
        shapes = ({0: 2 * Dim("n", min=2, max=50)},)
        loaded = unflatten(
            self.again(model, torch.ones(8), dynamic_shapes=shapes, preserve_module_call_signature=("inner",))
        )
        x = torch.randn(6)
        assert_close(loaded(x), model(x))
        loaded.inner = module(lambda self, x: -x)
        assert_close(loaded(x), -3 * (x + 1))

    @unittest.skipIf(RELEASE < 10, "guard code came with 2.10")
    def test_guard_code_finds_its_arguments(self):
        x = torch.randn(6)
        for model, name in (
            (module(lambda self, **inputs: inputs["x"].reshape(-1, 2)), "x"),
            (module(lambda self, größe: größe.reshape(-1, 2)), "größe"),
        ):
            loaded = self.again(model, kwargs={name: torch.ones(8)}, dynamic_shapes={name: {0: Dim.AUTO}}).module()
            assert_close(loaded(**{name: x}), model(**{name: x}))
            self.assertRaises(AssertionError, loaded, **{name: torch.ones(7)})

    def test_quotes_in_constants_and_keys(self):
        model, x = module(lambda self, batch, word: sum(batch.values()) + len(word)), torch.ones(2)
        for key, word in (("a", "it's"), ("a", 'a "b"'), ("a", "a\nb"), ("it's", "a")):
            with self.subTest(key=key, word=word):
                loaded = self.again(model, {key: x}, word).module()
                assert_close(loaded({key: x}, word), model({key: x}, word))
                self.assertRaises((RuntimeError, AssertionError), loaded, {key: x}, "other")


if __name__ == "__main__":
    unittest.main()
