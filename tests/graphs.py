"""Small graphs and weights, written by the tests that use them."""

import json
import struct

import short_form


def graph(spec, *nodes, returns="out"):
    """Each node is `name` for a placeholder, or a call in the short form."""
    lines = (short_form.node(node) if " = " in node else f"%{node} = placeholder[target={node}]" for node in nodes)
    return "\n    ".join([f"---\n{spec}\n---\ngraph():", *lines, f"return ({returns},)\n"])


def safetensors(**tensors):
    """Each tensor is a shape and its float32 values; `__` in a name stands for a dot."""
    header, data = {}, b""
    for name, (shape, values) in tensors.items():
        offsets = [len(data), len(data) + 4 * len(values)]
        header[name.replace("__", ".")] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
        data += struct.pack(f"<{len(values)}f", *values)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def layers(count):
    """A residual stack in which each layer has its own weight and one node that all layers repeat."""
    inputs = [f"  w{i}: {{type: 'f32[8, 8]', kind: parameter, target: layers.{i}.fc.weight}}" for i in range(count)]
    nodes = [f"w{i}" for i in range(count)] + ["h0", "bias"]
    for i in range(count):
        nodes += [
            f"shift{i} = aten.mul.Tensor(%bias, 2)",
            f"fc{i} = aten.linear(%h{i}, %w{i})",
            f"sum{i} = aten.add.Tensor(%fc{i}, %shift{i})",
            f"act{i} = aten.relu(%sum{i})",
            f"h{i + 1} = aten.add.Tensor(%h{i}, %act{i})",
        ]
    spec = "\n".join(["dims:\n  n: {min: 2}\ninputs:\n  h0: f32[n, 8]\n  bias: f32[8]", *inputs])
    return graph(spec, *nodes, returns=f"h{count}")


def weight(target, shape="8, 8", kind="parameter", more=""):
    return f"{{type: 'f32[{shape}]', kind: {kind}, target: {target}{more}}}"


def blocks(idle=0):
    """Two modules, a value that passes the first by, a tie that is used under one name, and unused buffers."""
    inputs = {f"idle{i}": weight(f"norm{i}.count", "", "buffer") for i in range(idle)}
    inputs |= {"table": weight("embed.weight"), "head": weight("head.weight", more=", tied_to: embed.weight")}
    inputs |= {"w": weight("blocks.1.mlp.weight"), "x": "f32[n, 8]"}
    calls = {
        "first = aten.linear(%x, %head)": {"embed": "Embedding"},
        "wave = aten.sin(%first)": {"blocks.0": "Block"},
        "bent = aten.relu(%wave)": {"blocks.0": "Block"},
        "both = aten.cat([%bent, %first])": {"blocks.1": "Block", "blocks.1.mlp": "Mlp"},
        "mixed = aten.linear(%both, %w)": {"blocks.1": "Block", "blocks.1.mlp": "Mlp"},
        "gate = aten.tanh(%mixed)": {"blocks.1": "Block"},
        "out = aten.linear(%gate, %head)": {"head": "Linear"},
    }
    lines = [short_form.graph(inputs, *calls, "return (out,)", spec="dims:\n  n: {min: 2, max: 99}"), "notes():"]
    for call, modules in calls.items():
        stack = ";".join(f"{path},{path},net.{kind}" for path, kind in modules.items())
        lines.append(f'    %{call.split()[0]} {{nn_module_stack: "{stack}"}}')
    return "\n".join(lines) + "\n"


GOOD = graph("dims:\n  n: {min: 2, max: 8}\ninputs:\n  x: f32[n, 4]", "x", "out = aten.relu(%x)")
FAULTY = graph("inputs:\n  x: f32[2, 3]", "x", "out = aten.mm(%x, %x)")  # shape-mismatch on line 7
WARNED = graph("dims:\n  n: {min: 1}\ninputs:\n  x: f32[n, 4]", "x", "out = aten.squeeze.dim(%x, 0)")  # edge-size
NEW_DTYPE = graph("inputs:\n  x: f8e8m0fnu[4]", "x", "out = aten.clone(%x)")
LINEAR = graph(
    "dims:\n  n: {min: 2, max: 8}\ninputs:\n  w: {type: 'f32[2, 2]', kind: parameter, target: fc.weight}\n"
    "  x: f32[n, 2]",
    "w",
    "x",
    "out = aten.linear(%x, %w)",
)
LINEAR_WEIGHTS = safetensors(fc__weight=([2, 2], [1, 2, 3, 4]))
HOSTILE = "</script><!--<script><img src=x onerror=attacked()>\"\\N&lt;'\u2028"
HOSTILE_WEIGHT = LINEAR.replace("fc.weight", json.dumps(HOSTILE))
BRANCHES = """ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[s0, 3]", flag: "b8[]"):
            yes = self.yes
            no = self.no
            cond = torch.ops.higher_order.cond(flag, yes, no, (x,))
            getitem: "f32[s0, 3]" = cond[0]
            return (getitem,)

        class yes(torch.nn.Module):
            def forward(self, x: "f32[s0, 3]"):
                # File: model.py:7 in forward, code: return x.sin()
                wave: "f32[s0, 3]" = torch.ops.aten.sin.default(x)
                return (wave,)

        class no(torch.nn.Module):
            def forward(self, x: "f32[s0, 3]"):
                more: "f32[s0, 3]" = torch.ops.aten.add.Tensor(x, 1)
                return (more,)

Graph signature:
    # inputs
    x: USER_INPUT
    flag: USER_INPUT

    # outputs
    getitem: USER_OUTPUT

Range constraints: {s0: VR[2, 512]}
"""
