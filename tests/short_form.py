"""Small graphs in node form, written a line to a node."""

import re


def node(line):
    """`y: f32[3] = aten.add(%x, 1; alpha: 2)` as node form has it; keywords follow the semicolon."""
    found = re.fullmatch(r"(\w+)(?: ?: (.*?))? = ([\w.]+)\((.*)\)", line)
    if not found:
        return line
    name, annotation, target, arguments = found.groups()
    positional, _, keywords = arguments.partition(";")
    claim = f" : {annotation}" if annotation else ""
    comma = "," if positional else ""
    operands = f"args = ({positional}{comma}), kwargs = {{{keywords.strip()}}}"
    return f"%{name}{claim} = call_function[target={target}]({operands})"


def body(header, inputs, lines):
    placeholders = [f"%{name} = placeholder[target={name}]" for name in inputs]
    return "\n    ".join([header, *placeholders, *map(node, lines)]) + "\n"


def graph(inputs, *lines, spec=""):
    """`inputs` maps names to their entries in the spec, and `spec` is the rest of it."""
    entries = "".join(f"  {name}: {entry}\n" for name, entry in inputs.items())
    return f"---\n{spec}\ninputs:\n{entries}---\n" + body("graph():", inputs, lines)


def subgraph(name, inputs, *lines):
    return "\n" + body(f"graph {name}():", inputs, lines)
