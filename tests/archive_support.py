"""Takes archives apart and puts them together again, so that tests can make ones that lie."""

import io
import json
import struct
import warnings
import zipfile

from support import FxportTest

RECORD, WEIGHT_LIST = "model/proto/model.pb", "model/proto/weights.pb"

LINEAR = """---
dims:
  n: {min: 1, max: 64}
inputs:
  w: {type: "f32[3, 2]", kind: parameter, target: net.weight}
  b: {type: "f32[3]", kind: parameter, target: net.bias}
  x: f32[2*n, 2]
---
graph():
    %w = placeholder[target=w]
    %b = placeholder[target=b]
    %x = placeholder[target=x]
    %y = call_function[target=aten.linear](args = (%x, %w, %b))
    %z = call_function[target=aten.permute](args = (%y, [1, 0]))
    return (z,)
"""


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


WEIGHT, BIAS = floats(1.5, 2.5, 3.5, 4.5, 5.5, 6.5), floats(7.5, 8.5, 9.5)
TENSORS = {"net.weight": ("F32", [3, 2], WEIGHT), "net.bias": ("F32", [3], BIAS)}


def with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(tensors, **metadata):
    header, data = {"__metadata__": metadata}, b""
    for name, (dtype, shape, content) in tensors.items():
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [len(data), len(data) + len(content)]}
        data += content
    return with_header(header, data)


def entries_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(entries, method=zipfile.ZIP_STORED):
    """`entries` is a dict, or pairs in which a name may repeat."""
    out = io.BytesIO()
    with warnings.catch_warnings(), zipfile.ZipFile(out, "w", method) as opened:
        warnings.simplefilter("ignore")
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            opened.writestr(name, content)
    return out.getvalue()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def varint(number):
    number, out = number % 2**64, b""
    while number > 127:
        out, number = out + bytes([number & 127 | 128]), number >> 7
    return out + bytes([number])


def read_varint(stream):
    number = shift = 0
    while True:
        (byte,) = stream.read(1)
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            return number


def packed(*numbers):
    return b"".join(map(varint, numbers))


def unpacked(data):
    stream, numbers = io.BytesIO(data), []
    while stream.tell() < len(data):
        numbers.append(read_varint(stream))
    return numbers


def decode(data):
    """A protobuf message of varints and byte strings, as {field number: [values]}."""
    stream, fields = io.BytesIO(data), {}
    while stream.tell() < len(data):
        key, value = read_varint(stream), read_varint(stream)
        fields.setdefault(key >> 3, []).append(stream.read(value) if key & 7 == 2 else value)
    return fields


def encode(fields):
    """A field's value may also stand alone, outside a list."""
    out = bytearray()
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            out += packed(number << 3, value) if isinstance(value, int) else packed(number << 3 | 2, len(value)) + value
    return bytes(out)


class ArchiveTest(FxportTest):
    def export(self, source=LINEAR, *flags, weights=None, target="fxport"):
        given = ["--weights", self.write("weights", weights)] if weights else []
        return self.fxport("export", "-", "--target", target, *given, *flags, stdin=source).stdout

    def linear(self, target="fxport"):
        return self.export(weights=safetensors(TENSORS), target=target)

    def assert_refused(self, archive, code, words):
        """Both `check` and `export` fail with this diagnostic, and the earlier output stays."""
        path, out = self.write("bad.pt2", archive), self.write("out.pt2", "earlier")
        errors = [d for d in self.report(path, status=1)["diagnostics"] if d["severity"] == "error"]
        self.assertEqual(errors[0]["code"], code, errors)
        self.assertIn(words, errors[0]["message"])
        self.assertIn(f"error[{code}]", self.fxport("export", path, "--target", "fxport", "-o", out, status=1).err)
        self.assertEqual(out.read_bytes(), b"earlier")
