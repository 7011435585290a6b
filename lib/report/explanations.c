#include "report/explanations.h"

// The macros join string literals, which parentheses would prevent.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define WRITE(name, text) "cat > " name " <<'END'\n" text "END\n"
#define GRAPH(spec, nodes) WRITE("m.fx", "---\n" spec "---\ngraph():\n" nodes "    return (out,)\n")
#define INPUT(name) "    %" name " = placeholder[target=" name "]\n"
#define CALL(name, target, args) "    %" name " = call_function[target=" target "](args = (" args "))\n"
#define EDIT(script) "sed -i '" script "' m.fx\n"
#define CHECK "fxport check m.fx\n"
#define CHECK_FOR(backend) "fxport check m.fx --backend " backend "\n"

#define ONE_INPUT(type, nodes) GRAPH("inputs:\n  x: " type "\n", INPUT("x") nodes)
#define WITH_DIM(range, type, nodes) GRAPH("dims:\n  n: " range "\ninputs:\n  x: " type "\n", INPUT("x") nodes)
#define TWO_INPUTS(x, y, nodes) GRAPH("inputs:\n  x: " x "\n  y: " y "\n", INPUT("x") INPUT("y") nodes)
#define RELU ONE_INPUT("f32[4]", CALL("out", "aten.relu", "%x,"))
#define WITH_WEIGHT \
    GRAPH("inputs:\n  w: {type: \"u8[4]\", kind: buffer, target: scale}\n  x: u8[4]\n", \
          INPUT("w") INPUT("x") CALL("out", "aten.mul.Tensor", "%x, %w"))
/* A safetensors file is the length of a JSON header, the header, and the values. */
#define WRITE_WEIGHTS(name) \
    "printf '\\071\\0\\0\\0\\0\\0\\0\\0%s1234' \\\n" \
    "  '{\"" name "\":{\"dtype\":\"U8\",\"shape\":[4],\"data_offsets\":[0,4]}}' > w.safetensors\n"
#define EXPORT_WEIGHTS "fxport export m.fx --weights w.safetensors -o m.pt2\n"
/* Writes `copy`, which is m.pt2 with a Python expression for the content of one entry. */
#define REPLACE_ENTRY(copy, entry, content) \
    RELU "fxport export m.fx -o m.pt2\n" \
    "python3 - <<'END'\n" \
    "import pickle, zipfile\n" \
    "with zipfile.ZipFile('m.pt2') as old, zipfile.ZipFile('" copy "', 'w') as new:\n" \
    "    for name in old.namelist():\n" \
    "        chosen = name.endswith('" entry "')\n" \
    "        new.writestr(name, " content " if chosen else old.read(name))\n" \
    "END\n"

static const fxp_explanation explanations[] = {
    {"syntax", "The text cannot be read.",
     "The input is neither what print(ep) prints nor node form, or one of its lines is cut or mistyped.",
     ONE_INPUT("f32[4]", CALL("out", "aten.view", "%x, [2, 2")) CHECK,
     "Mend the line at the caret. Here a bracket is missing:",
     EDIT("s/2, 2/2, 2]/") CHECK},

    {"bad-spec", "The spec cannot be read, or does not fit the graph.",
     "The YAML of the front matter, --spec, --ops or --backend has an unknown key or a bad value, or leaves an "
     "input without a type.",
     WITH_DIM("{maxx: 8}", "f32[n]", CALL("out", "aten.relu", "%x,")) CHECK,
     "Use the key that the help suggests:",
     EDIT("s/maxx/max/") CHECK},

    {"undefined-name", "A value or a dim is unknown at that point.",
     "A node may use only values defined above it in the same graph, and a type only declared dims.",
     ONE_INPUT("f32[4]", CALL("out", "aten.relu", "%xs,")) CHECK,
     "Correct the name, or define it first:",
     EDIT("s/%xs/%x/") CHECK},

    {"duplicate-name", "A name is defined twice.",
     "Each value of a graph is defined once, and so is each subgraph.",
     ONE_INPUT("f32[4]", CALL("out", "aten.relu", "%x,") CALL("out", "aten.sin", "%x,")) CHECK,
     "Give each value a name of its own:",
     EDIT("/relu/s/%out/%positive/") CHECK},

    {"unknown-op", "The registry has no such operator.",
     "The name or the overload is in no PyTorch release that fxport knows. 'fxport ops PATTERN' searches the "
     "registry, and --ops adds custom operators to it.",
     ONE_INPUT("f32[4]", CALL("out", "aten.sigmiod", "%x,")) CHECK,
     "Use the name that the help suggests:",
     EDIT("s/sigmiod/sigmoid/") CHECK},

    {"bad-arguments", "The arguments do not fit the operator.",
     "An argument is missing, unknown or of the wrong kind, or has a value that the operator refuses, such as "
     "an axis out of range.",
     ONE_INPUT("f32[4, 8]", CALL("out", "aten.softmax.int", "%x, 2")) CHECK,
     "A tensor of rank 2 has the axes 0 and 1:",
     EDIT("s/%x, 2/%x, 1/") CHECK},

    {"shape-mismatch", "No sizes make this node valid.",
     "The operator needs something of its operands' shapes that is false at every size that the dims allow.",
     TWO_INPUTS("f32[4, 8]", "f32[16, 8]", CALL("out", "aten.mm", "%x, %y")) CHECK,
     "A matrix product needs the inner sizes to agree:",
     EDIT("s/16, 8/8, 16/") CHECK},

    {"dtype-mismatch", "The operator does not take these dtypes.",
     "The operands must share a dtype and do not, or the operator is not defined for one of them.",
     TWO_INPUTS("f32[4, 8]", "f16[8, 2]", CALL("out", "aten.mm", "%x, %y")) CHECK,
     "Give the operands one dtype, at the source or with aten.to.dtype:",
     EDIT("s/f16/f32/") CHECK},

    {"annotation-mismatch", "A stated type differs from the inferred one.",
     "An annotation is a claim, which fxport compares with what the operator gives. In text that PyTorch "
     "printed, this usually means that a line was edited and the types after it were not.",
     ONE_INPUT("f32[4, 8]", CALL("out : f32[4, 8]", "aten.t", "%x,")) CHECK,
     "Correct the annotation, or remove it:",
     EDIT("/%out/s/4, 8/8, 4/") CHECK},

    {"constraint-violation", "The graph needs more of a dim than its range promises.",
     "Some sizes in the declared range break a node. The message gives such sizes, and the help gives the spec "
     "lines that exclude them. For an auto dim, or one of PyTorch's, it is a warning, given where tracing capped the dim, "
     "left holes in it or tied it to a few sizes, or where a limit cuts into a bound that was stated.",
     WITH_DIM("{min: 2}", "f32[n]", CALL("out", "aten.select.int", "%x, 0, 5")) CHECK,
     "Declare the range that the graph really takes:",
     EDIT("s/min: 2/min: 6/") CHECK},

    {"specialized-dim", "A dynamic dim can take only one size.",
     "A node fixes a dim that was declared dynamic. In the model this often comes from a constant in a reshape, "
     "from len(x), or from int() of a size.",
     WITH_DIM("{min: 1, max: 64}", "f32[n, 6]", CALL("out", "aten.view", "%x, [4, 2, 3]")) CHECK,
     "Let the size follow from the input, or else declare it static:",
     EDIT("s/4, 2, 3/-1, 2, 3/") CHECK},

    {"data-dependent", "The graph's structure would depend on a tensor's values.",
     "A size that is known only at run time may size a tensor. It may not decide a rank, or how many results a "
     "node has, as it does in unique(x).tolist().",
     ONE_INPUT("f32[8]", CALL("found", "aten.nonzero", "%x,") CALL("out", "aten.unbind.int", "%found, 0")) CHECK,
     "Keep the values in one tensor:",
     EDIT("s/unbind.int/squeeze.dim/; s/%found, 0/%found, 1/") CHECK},

    {"edge-size", "At size 0 or 1 a shape differs from the recorded one.",
     "As in PyTorch, a dynamic dim is taken to be 2 or more when a broadcast or a squeeze is decided. This "
     "warning says that the range allows 0 or 1, and that the shape is then another.",
     WITH_DIM("{min: 1}", "f32[n, 4]", CALL("out", "aten.squeeze.dim", "%x, 0")) CHECK,
     "Exclude that size, or accept the warning with --allow edge-size:",
     EDIT("s/min: 1/min: 2/") CHECK},

    {"unchecked-op", "An operator has no shape rule, so its annotation is trusted.",
     "fxport cannot infer this operator's result. With an annotation that is a warning, and without one it is "
     "an error.",
     ONE_INPUT("f32[4]", CALL("out : f32[4]", "mylib.blur.default", "%x,")) CHECK,
     "Describe the operator, so that its result is inferred:",
     WRITE("ops.yaml", "ops:\n  mylib.blur:\n    signature: (Tensor x) -> Tensor\n"
                       "    arguments:\n      x: T[sizes...]\n    result: T[sizes...]\n")
     "fxport check m.fx --ops ops.yaml\n"},

    {"unserializable", "The target cannot hold this.",
     "The target release lacks the operator, dtype or argument, and no exact rewrite exists. 'fxport inspect' "
     "lists the releases that can hold a graph.",
     ONE_INPUT("f8e8m0fnu[4]", CALL("out", "aten.clone", "%x,")) "fxport check m.fx --target torch-2.4\n",
     "Choose a target that has it, or change the model:",
     "fxport check m.fx --target torch-2.14\n"},

    {"missing-weights", "A weight has no values.",
     "Text holds no values, and nor does an archive saved from fake or meta tensors. The archive is still "
     "written, and PyTorch loads those weights as meta tensors.",
     WITH_WEIGHT "fxport export m.fx -o m.pt2\n",
     "Supply them from a safetensors file, or from another archive:",
     WRITE_WEIGHTS("scale") EXPORT_WEIGHTS},

    {"bad-weights", "The weights do not fit the graph.",
     "The file given with --weights is damaged, lacks a weight that the graph names, or has it in another dtype "
     "or shape.",
     WITH_WEIGHT WRITE_WEIGHTS("shift") EXPORT_WEIGHTS,
     "Each target must be a name in the file, as in the model's state_dict:",
     EDIT("s/target: scale/target: shift/") EXPORT_WEIGHTS},

    {"bad-archive", "The archive is damaged, or is something else.",
     "The file is cut short, fails a checksum or contradicts itself; or it is a checkpoint, a compiled package "
     "or an ONNX model, and not an exported program.",
     RELU "fxport export m.fx -o m.pt2\nhead -c 200 m.pt2 > cut.pt2\nfxport check cut.pt2\n",
     "Fetch the file again, or export it again:",
     "fxport export m.fx -o cut.pt2\nfxport check cut.pt2\n"},

    {"unsupported-version", "The archive is too new or too old.",
     "Its major version, of fxport's format or of PyTorch's schema, is not one that this build reads. The "
     "message names what was found and what is supported.",
     REPLACE_ENTRY("future.pt2", "proto/model.pb", "b'\\x08\\x63'") "fxport check future.pt2\n",
     "Upgrade fxport, or export again from the text of the graph:",
     "fxport export m.fx -o future.pt2\nfxport check future.pt2\n"},

    {"unsafe-content", "Loading the archive in PyTorch would run code.",
     "PyTorch's loader unpickles entries, evaluates size strings and executes guards. fxport runs none of them, "
     "and reports any that do more than describe tensors and sizes. If you trust the file, 'check --allow "
     "unsafe-content' and 'export --keep-unsafe' accept it.",
     REPLACE_ENTRY("odd.pt2", "sample_inputs/model.pt", "pickle.dumps(print)") "fxport check odd.pt2\n",
     "Do not load such a file. Make a copy that takes only its graph and its weights:",
     "fxport print odd.pt2 | fxport export - --weights odd.pt2 -o clean.pt2\nfxport check clean.pt2\n"},

    {"limit", "The input is past one of fxport's limits.",
     "Input size, node count, rank, nesting and expression size are capped far above real use, so that no file "
     "can exhaust time or memory. Every size must also fit in 64 bits.",
     ONE_INPUT("f32[4611686018427387904]", CALL("out", "aten.repeat", "%x, [4]")) CHECK,
     "The message names the limit. Here a size overflows:",
     EDIT("s/4611686018427387904/1024/") CHECK},

    {"incomplete-input", "The input is not the whole program.",
     "print(ep) leaves out the guards that PyTorch assumed while tracing and, from 2.8, the values of constant "
     "inputs; archives of 2.6 and 2.8 leave out the guards. After int(x.shape[0] / 2) or an `if` on a size, the "
     "graph holds only for some sizes, and without its guards it gives wrong numbers at the others.",
     WRITE("m.txt", "class GraphModule(torch.nn.Module):\n    def forward(self, x: \"f32[s0]\"):\n"
           "        half: \"f32[14]\" = torch.ops.aten.new_ones.default(x, [14])\n        return (half,)\n"
           "Range constraints: {s0: VR[2, 64]}\n") "fxport export m.txt -o m.pt2\n",
     "Give fxport an archive of PyTorch 2.10 or later, or state the guards; `[]` or --assume-complete says that "
     "there are none:",
     WRITE("spec.yaml", "dims: {s0: {min: 28, max: 29}}\ntraced_guards: [s0 // 2 == 14]\n")
     "fxport export m.txt --spec spec.yaml -o m.pt2\n"},

    {"model-limit", "A note: the model itself takes only some sizes.",
     "Its operators need this of a dim that PyTorch chose, or of an auto dim, as a position table caps a length; or "
     "tracing set a mere lower bound. An archive stores and enforces the limit. Nothing need be done, and --strict "
     "passes.",
     WITH_DIM("{auto: true}", "f32[n]", CALL("out", "aten.select.int", "%x, 0, 5")) CHECK,
     "To make it part of the contract, declare it; `fxport dims` does that in Python:",
     EDIT("s/auto: true/min: 6/") CHECK},

    {"unsupported-op", "The backend does not take an operator.",
     "It has no translation or kernel for these calls, nor for what they decompose into. Each operator is reported "
     "once, at its first call.",
     ONE_INPUT("f32[4]", CALL("out", "aten.lgamma", "%x,")) CHECK_FOR("onnx"),
     "Write it with other operators, as the help may show. If you supply the operator yourself, say so in a backend "
     "file:",
     WRITE("mine.yaml", "name: mine\nextends: onnx\nops: [aten.lgamma]\n") CHECK_FOR("mine.yaml")},

    {"uncertain-op", "It is not known whether the backend takes a call.",
     "The answer depends on the arguments, and no call of this kind was tried when the backend was described, or "
     "such calls went both ways. The backend's verdict is then 'cannot tell'.",
     RELU WRITE("npu.yaml", "ops: [aten.relu]\ncases:\n  aten.relu.default: [{when: {self: [f16]}}]\n") CHECK_FOR("npu.yaml"),
     "Convert the model once. If that works, pass --allow uncertain-op or list the operator in a backend file:",
     WRITE("tried.yaml", "extends: npu.yaml\nops: [aten.relu]\n") CHECK_FOR("tried.yaml")},

    {"unsupported-dtype", "The backend does not take a dtype.",
     "An input, a weight or a result has a dtype that the backend does not list. Each dtype is reported once.",
     ONE_INPUT("f64[4]", CALL("out", "aten.relu", "%x,")) WRITE("npu.yaml", "ops: [aten.relu]\ndtypes: [f32]\n")
     CHECK_FOR("npu.yaml"),
     "Export the model in a dtype that the help lists:",
     EDIT("s/f64/f32/") CHECK_FOR("npu.yaml")},

    {"unsupported-shape", "The backend does not take a rank or a dynamic size.",
     "It caps the rank, takes only static shapes, or plans memory ahead and so needs an upper bound for every size, "
     "as ExecuTorch does.",
     WITH_DIM("{min: 1}", "f32[n]", CALL("out", "aten.relu", "%x,"))
     WRITE("npu.yaml", "ops: [aten.relu]\nbounded_shapes: true\n") CHECK_FOR("npu.yaml"),
     "Give the dim a `max`. Bound a size that depends on data with torch._check(size <= N):",
     EDIT("s/min: 1/min: 1, max: 512/") CHECK_FOR("npu.yaml")},

    {"dropped-guard", "The backend will not enforce a guard from tracing.",
     "After int(x.shape[0] / 2) or an `if` on a size, the graph holds only for some sizes. ONNX and ExecuTorch discard "
     "the guard that says so, and AOTInductor ignores it in PyTorch's own archive. The converted model then takes "
     "other sizes, and gives wrong numbers.",
     GRAPH("dims:\n  n: {min: 28, max: 29, auto: true}\ntraced_guards: [n // 2 == 14]\ninputs:\n  x: f32[n]\n",
           INPUT("x") CALL("out", "aten.new_ones", "%x, [14]")) CHECK_FOR("onnx"),
     "Change the model so that it does not depend on the size, as with x.shape[0] // 2, or make the size static. For "
     "AOTInductor, `fxport export` is enough. Here the size becomes static:",
     EDIT("/dims:/,/traced_guards/d; s/f32.n./f32[28]/") CHECK_FOR("onnx")},
};
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

const fxp_explanation *fxp_explanation_at(size_t index) {
    return index < FXP_COUNT(explanations) ? &explanations[index] : NULL;
}
