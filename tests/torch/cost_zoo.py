"""Holds `cost` and `extract` against real runs of a dozen models: cost_zoo.py [--keep FOLDER] [MODEL]...

It needs transformers, timm and torchvision, and downloads nothing: the configurations are small and the weights
random. Each model is traced at one size and run at another, as exported and after run_decompositions().
"""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path

import timm
import torch
import torchvision
import transformers as hf
from torch import nn, randn
from torch.export import Dim
from torch.utils import _pytree as pytree
from watched import Watched, cost, counted_flops, extract

SMALL = dict(hidden_size=128, intermediate_size=384, num_hidden_layers=3, num_attention_heads=4, vocab_size=1000)
BATCH, ROWS, IMAGES = {0: Dim.AUTO}, {0: Dim.AUTO, 1: Dim.AUTO}, {0: Dim.AUTO, 2: Dim.AUTO, 3: Dim.AUTO}


class Called(nn.Module):
    def __init__(self, model, call):
        super().__init__()
        self.model, self.call = model, call

    def forward(self, *inputs):
        return self.call(self.model, *inputs)


def ids(*shape):
    return torch.randint(1000, shape)


def text(model):
    """A model, its inputs at a scale, and their dims."""
    called = Called(model, lambda m, tokens, mask: m(input_ids=tokens, attention_mask=mask)[0])
    return called, lambda k: (ids(k, 37 * k), torch.ones(k, 37 * k, dtype=torch.long)), (ROWS, ROWS)


def images(model, side=None, call=lambda m, x: m(x)):
    def inputs(k):
        return (randn(k, 3, side or 32 * k + 64, side or 32 * k + 96),)

    return Called(model, call), inputs, (BATCH if side else IMAGES,)


def gpt2():
    """PyTorch fails to decompose it with fused attention."""
    sizes = dict(vocab_size=1000, n_embd=128, n_layer=3, n_head=4, bos_token_id=0, eos_token_id=0)
    return text(hf.GPT2LMHeadModel(hf.GPT2Config(**sizes, use_cache=False, attn_implementation="eager")))


def llama():
    return hf.LlamaForCausalLM(hf.LlamaConfig(**SMALL, num_key_value_heads=2, use_cache=False))


def llama_with_cache():
    def step(model, tokens, *past):
        cache = hf.DynamicCache()
        for layer in range(3):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = model(input_ids=tokens, past_key_values=cache, use_cache=True).logits
        return logits, [(layer.keys, layer.values) for layer in cache.layers]

    def inputs(k):
        return ids(k, k + 2), *(randn(k, 2, 50 * k, 32) for _ in range(6))

    return Called(llama(), step), inputs, (ROWS, *[{0: Dim.AUTO, 2: Dim.AUTO}] * 6)


def t5():
    config = hf.T5Config(vocab_size=1000, d_model=128, d_kv=32, d_ff=384, num_layers=2, num_heads=4, use_cache=False)
    called = Called(hf.T5ForConditionalGeneration(config), lambda m, a, b: m(input_ids=a, decoder_input_ids=b)[0])
    return called, lambda k: (ids(k, 37 * k), ids(k, 11 * k)), (ROWS, ROWS)


def whisper():
    sides = dict(layers=2, attention_heads=4, ffn_dim=384)
    both = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sides.items()}
    config = hf.WhisperConfig(d_model=128, max_source_positions=150, use_cache=False, **both)
    called = Called(hf.WhisperModel(config), lambda m, sound, words: m(sound, decoder_input_ids=words)[0])
    return called, lambda k: (randn(k, 80, 300), ids(k, 11 * k)), (BATCH, ROWS)


def segformer():
    model = hf.SegformerForSemanticSegmentation(hf.SegformerConfig(depths=[1, 1, 1, 1], num_labels=8))
    return images(model, 128, lambda m, x: m(x)[0])


MODELS = {
    "bert": lambda: text(hf.BertModel(hf.BertConfig(**SMALL))),
    "gpt2": gpt2,
    "llama": lambda: text(llama()),
    "llama_cache": llama_with_cache,
    "t5": t5,
    "whisper": whisper,
    "resnet": lambda: images(torchvision.models.resnet18()),
    "mobilenet": lambda: images(torchvision.models.mobilenet_v3_small()),
    "convnext": lambda: images(timm.create_model("convnext_atto")),
    "vit": lambda: images(timm.create_model("vit_tiny_patch16_224", depth=3), 224),
    "swin": lambda: images(timm.create_model("swin_tiny_patch4_window7_224", embed_dim=24, depths=(2, 2, 2, 2)), 224),
    "segformer": segformer,
}


def parts_agree(ep, path, values):
    """Takes out three modules and the second half. Gives how many of those parts give the run's values."""
    calls = [node for node in ep.graph.nodes if node.op == "call_function" and torch.is_tensor(values[node.name])]
    stacks = [list(node.meta.get("nn_module_stack", {}).values()) for node in calls]
    parents = list(dict.fromkeys(stack[-2][0] for stack in stacks if len(stack) > 2))
    cuts = [["--module", f"{parents[len(parents) * i // 4]}@0"] for i in (1, 2, 3)]
    needed = {ep.graph.output_node()}
    for node in reversed(ep.graph.nodes):
        needed.update(node.all_input_nodes if node in needed else ())
    cuts.append(["--from", next(node.name for node in calls[len(calls) // 2 :] if node in needed)])
    agreed = 0
    for cut in cuts:
        try:
            inputs, outputs = extract(path, path.with_suffix(".part"), *cut)
            with open(path.with_suffix(".part"), "rb") as file:
                part = torch.export.load(file).module()
            results = part(*pytree.tree_map_only(torch.Tensor, torch.clone, [values[name] for name in inputs]))
            torch.testing.assert_close(pytree.tree_leaves(results), [values[name] for name in outputs])
            agreed += 1
        except Exception as error:
            print(f"  {' '.join(cut)}: {str(error)[:600]}")
    return agreed, len(cuts)


def compare(name, folder):
    torch.manual_seed(0)
    model, inputs_at, dims = MODELS[name]()
    exported = torch.export.export(model.eval(), inputs_at(2), dynamic_shapes=(dims,))
    inputs = inputs_at(3)
    flops = counted_flops(model, *inputs)
    passed = True
    for label, ep in (name, exported), (f"{name}.core", exported.run_decompositions()):
        path = folder / f"{label}.pt2"
        torch.export.save(ep, path)
        found, run = cost(ep, path, *inputs), Watched(ep, *inputs)
        errors = found["flops"] / flops - 1, found["peak_bytes"] / run.peak - 1
        agreed, tried = parts_agree(ep, path, run.values)
        passed &= abs(errors[0]) <= 0.01 and abs(errors[1]) <= 0.1 and not found["uncounted"] and agreed == tried
        figures = f"flops {flops:14,} {errors[0]:+7.2%}   peak {run.peak:11,} {errors[1]:+7.2%}"
        print(f"{label:17}{figures}   parts {agreed} of {tried}", *found["uncounted"], flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the archives")
    parser.add_argument("models", nargs="*", default=list(MODELS))
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        return not all([compare(name, given.keep or Path(scratch)) for name in given.models])


if __name__ == "__main__":
    sys.exit(main())
