"""Edits of the archives in testdata/torch_archives, for the tests of reading, auditing and agreement."""

import io
import json
import zipfile

from support import TESTDATA, FxportTest

RELEASES = ("2.4", "2.6", "2.8", "2.10", "2.14")
RECORDS = ("model.json", "serialized_exported_program.json")


def saved_by(release):
    return TESTDATA / "torch_archives" / f"{release}.pt2"


class Archive:
    """The entries of a ZIP by name. Methods take the end of a name."""

    def __init__(self, source):
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as opened:
            self.entries = {name: opened.read(name) for name in opened.namelist()}
        self.root = next(iter(self.entries)).split("/")[0] + "/"

    def name(self, ending):
        (name,) = (name for name in self.entries if name.endswith(ending))
        return name

    def __getitem__(self, ending):
        return self.entries[self.name(ending)]

    def __setitem__(self, ending, content):
        self.entries[self.name(ending)] = content.encode() if isinstance(content, str) else content

    def edit_json(self, change, ending=RECORDS):
        value = json.loads(self[ending])
        change(value)
        self[ending] = json.dumps(value)
        return self

    def replace(self, old, new, ending=RECORDS):
        assert old.encode() in self[ending], old
        self[ending] = self[ending].replace(old.encode(), new.encode())
        return self

    def zipped(self, compression=zipfile.ZIP_STORED):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", compression) as opened:
            for name, content in self.entries.items():
                opened.writestr(name, content)
        return out.getvalue()


def graph(record):
    return record["graph_module"]["graph"]


def node(record, word):
    """The first top-level node whose target holds the word."""
    return next(node for node in graph(record)["nodes"] if word in node["target"])


def root_call(record):
    return record["graph_module"]["module_call_graph"][0]["signature"]


class ArchiveTest(FxportTest):
    def archive(self, release="2.14"):
        return Archive(saved_by(release))

    def edited(self, change, release="2.14"):
        return self.archive(release).edit_json(change)

    def path(self, archive):
        return self.write("edited.pt2", archive.zipped())

    def diagnostics(self, archive, *flags, status=0):
        return self.report(self.path(archive), "--target", "fxport", *flags, status=status)["diagnostics"]

    def assert_refused(self, archive, code, *words):
        found = [d["message"] for d in self.diagnostics(archive, status=1) if d["code"] == code]
        self.assertTrue(any(all(word in message for word in words) for message in found), found)
