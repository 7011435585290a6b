"""The protobuf record: frozen formats, versions, and records that lie under a right checksum."""

import hashlib
import re

from archive_support import LINEAR, RECORD, ArchiveTest, decode, encode, entries_of, packed, unpacked, zipped
from support import ROOT, TESTDATA

FROZEN = TESTDATA / "formats"

MAJOR, MINOR, STRINGS, EXPRESSIONS, TYPES, GRAPHS, NODES, ARGUMENTS, NOTES, INPUTS, OUTPUTS, DIMS, GUARDS = range(1, 14)
NODE_KINDS, NODE_NAMES, NODE_TARGETS, NODE_TYPES, ARGUMENT_COUNTS, NOTE_COUNTS = range(1, 7)
ARGUMENT_KINDS, KEYWORDS, VALUES = range(1, 4)
INT, SYMBOL, SUM, PRODUCT, MIN = 1, 4, 5, 6, 9
FLOAT32, TUPLE, LIST_ARGUMENT = 12, 2, 12


def format_version():
    header = (ROOT / "lib/proto/record.h").read_text()
    return ".".join(re.search(rf"FXP_FORMAT_{part} (\d+)", header)[1] for part in ("MAJOR", "MINOR"))


class Formats(ArchiveTest):
    def test_the_schema_changes_only_with_the_version(self):
        words = re.sub(r"//.*", "", (ROOT / "schema/fxport.proto").read_text()).split()
        checksum = hashlib.sha256("".join(words).encode()).hexdigest()
        self.assertEqual(
            checksum,
            (FROZEN / format_version() / "schema.sha256").read_text().strip(),
            "schema/fxport.proto has changed: choose a new format version, as docs/archive-format.md describes",
        )

    def test_frozen_archives_are_read_as_they_were_written(self):
        archives = sorted(FROZEN.glob("*/*.pt2"))
        self.assertIn(format_version(), {archive.parent.name for archive in archives})
        for archive in archives:
            with self.subTest(archive):
                source = archive.with_name(archive.name.split(".")[0] + ".fx")
                weights = source.with_suffix(".safetensors")
                self.fxport("check", archive, "--target", "fxport")
                self.assertEqual(self.fxport("print", archive).out, self.fxport("print", source).out)
                fresh = self.export(source.read_bytes(), weights=weights.exists() and weights.read_bytes())
                again = self.export(archive.read_bytes(), "--strip")
                self.assertEqual(entries_of(again), entries_of(self.export(fresh, "--strip")))


class Record(ArchiveTest):
    def setUp(self):
        super().setUp()
        self.entries = entries_of(self.linear())
        self.record = decode(self.entries[RECORD])

    def changed(self, changes):
        return zipped({**self.entries, RECORD: encode({**self.record, **changes})})

    def with_cell(self, table, column, row, value):
        columns = decode(self.record[table][0])
        cells = unpacked(columns[column][0])
        cells[row] = value
        return self.changed({table: encode({**columns, column: packed(*cells)})})

    def with_rows(self, table, *rows):
        return self.changed({table: self.record.get(table, []) + [encode(row) for row in rows]})

    def with_text(self, old, new):
        return self.changed({STRINGS: self.record[STRINGS][0].replace(old, new)})

    def test_a_newer_minor_is_read_and_exported_unless_it_has_a_new_field(self):
        self.assertEqual(entries_of(self.export(self.changed({MINOR: 7}))), self.entries)
        for changes in ({99: b"of the future"}, {NODES: self.record[NODES][0] + encode({99: 1})}):
            newer = self.changed({MINOR: 7, **changes})
            self.report("-", stdin=newer, status=0)
            done = self.fxport("export", "-", "--target", "fxport", stdin=newer, status=1)
            self.assertRegex(done.err, r"error\[unsupported-version\].*field 99.*1\.7")

    def test_a_newer_minor_that_uses_a_new_kind_is_refused(self):
        self.record[MINOR] = 7
        self.assert_refused(self.with_rows(EXPRESSIONS, {1: 99}), "unsupported-version", "1.7")

    def test_a_newer_major_is_refused_by_name(self):
        self.assert_refused(self.changed({MAJOR: 2, MINOR: 3}), "unsupported-version", "2.3")
        self.assert_refused(self.changed({MAJOR: 2, MINOR: 0, NODES: 5}), "unsupported-version", "2.0")

    def test_it_earns_no_more_trust_than_text(self):
        self.assert_refused(self.with_cell(NODES, NODE_TYPES, 3, 1), "annotation-mismatch", "f32[3, 2]")
        self.assert_refused(self.with_text(b"permute", b"permote"), "unknown-op", "permote")
        self.assert_refused(self.with_cell(NODES, NODE_NAMES, 1, 1), "duplicate-name", "twice")

    def test_derived_guards_are_not_taken_for_promises(self):
        count = len(self.record[EXPRESSIONS])
        self.record[EXPRESSIONS] += [encode({1: 3, 4: 0})]
        self.assertEqual(entries_of(self.export(self.with_rows(GUARDS, {1: 2, 2: count + 1, 4: 4}))), self.entries)

    def test_a_bound_near_64_bits_is_none_as_it_is_in_text(self):
        archive = self.changed({DIMS: encode({**decode(self.record[DIMS][0]), 4: 2**64 - 100})})
        self.assertIn("n: {min: 1}", self.fxport("print", "-", stdin=archive).out)

    def test_lies(self):
        expressions, types = len(self.record[EXPRESSIONS]), len(self.record[TYPES])
        for archive, words in [
            (zipped({**self.entries, RECORD: b"\xff"}), "not a well-formed"),
            (zipped({**self.entries, RECORD: b""}), "no format version"),
            (self.changed({NODES: []}), "table is missing"),
            (self.changed({NOTES: encode({1: packed(1)})}), "differ in length"),
            (self.changed({NOTES: encode({1: packed(1), 2: packed(1)})}), "belong to nothing"),
            (self.with_text(b"permute", b"permut\xff"), "not UTF-8"),
            (self.changed({STRINGS: self.record[STRINGS][0][:-1]}), "has no end"),
            (self.changed({STRINGS: self.record[STRINGS][0] + bytes(999)}), "strings repeat"),
            (self.with_rows(EXPRESSIONS, {1: MIN, 2: packed(1, expressions + 1)}), "refers to expression"),
            (self.with_rows(EXPRESSIONS, {1: MIN, 2: packed(1)}), "malformed"),
            (self.with_rows(EXPRESSIONS, {1: SUM, 2: packed(1)}), "malformed"),
            (self.with_rows(EXPRESSIONS, {1: 99}), "unknown kind of expression"),
            (self.with_rows(EXPRESSIONS, {1: SYMBOL, 6: self.record[STRINGS][0].count(0)}), "name of a dim"),
            (self.with_rows(TYPES, {1: TUPLE, 10: packed(types + 1)}), "refers to type"),
            (self.with_rows(TYPES, {3: packed(1)}), "without a dtype"),
            (self.with_rows(TYPES, {2: FLOAT32, 3: packed(1), 4: packed(1, 1)}), "2 strides"),
            (self.with_rows(GRAPHS, {1: 2, 2: 1, 3: 1}), "no earlier graph"),
            (self.with_rows(GRAPHS, {1: 1, 2: 1, 3: 1}), "past the end of their table"),
            (self.with_cell(NODES, NODE_KINDS, 5, 0), "one output"),
            (self.with_cell(NODES, NODE_KINDS, 3, 1), "takes no arguments"),
            (self.with_cell(NODES, NODE_NAMES, 0, 999), "refers to string 999"),
            (self.with_cell(NODES, NODE_TARGETS, 3, 0), "refers to string 0"),
            (self.with_cell(NODES, ARGUMENT_COUNTS, 3, 2**32 - 1), "arguments reach past"),
            (self.with_cell(NODES, NOTE_COUNTS, 3, 1), "notes reach past"),
            (self.with_cell(ARGUMENTS, VALUES, 0, 0), "node 0 back"),
            (self.with_cell(ARGUMENTS, VALUES, 0, 1), "node -1 back"),
            (self.with_cell(ARGUMENTS, VALUES, 0, 8), "node 4 back"),
            (self.with_cell(ARGUMENTS, VALUES, 4, 1), "arguments reach past"),
            (self.with_cell(ARGUMENTS, KEYWORDS, 0, 1), "before a positional"),
            (self.with_cell(ARGUMENTS, ARGUMENT_KINDS, 0, 4), "number is missing"),
            (self.with_rows(INPUTS, {}), "4 inputs for 3"),
            (self.with_rows(OUTPUTS, {}, {}), "2 outputs for 1"),
            (self.changed({DIMS: []}), "'n' is not listed"),
            (self.changed({DIMS: self.record[DIMS] * 2}), "listed twice"),
            (self.changed({DIMS: encode({**decode(self.record[DIMS][0]), 3: 1000})}), "is empty"),
            (self.changed({DIMS: encode({**decode(self.record[DIMS][0]), 5: 1, 6: 1000})}), "outside its range"),
            (self.changed({NOTES: encode({1: packed(1, 1), 2: packed(1, 2)}), 14: 2}), "given twice"),
            (self.with_rows(GUARDS, {2: 1}), "not a condition"),
        ]:
            with self.subTest(words):
                self.assert_refused(archive, "bad-archive", words)

    def test_limits(self):
        types = len(self.record[TYPES])
        nested = [{1: TUPLE, 10: packed(types + i)} for i in range(70)]
        doubled = [{1: TUPLE, 10: packed(types + i, types + i)} for i in range(60)]
        deep = {ARGUMENT_KINDS: packed(*[LIST_ARGUMENT] * 999), KEYWORDS: bytes(999), VALUES: packed(*[2] * 999)}
        for archive, words in [
            (self.with_rows(TYPES, {2: FLOAT32, 3: packed(*[1] * 65)}), "rank"),
            (self.with_rows(TYPES, *nested), "nesting of tuples"),
            (self.with_rows(TYPES, *doubled), "once written out"),
            (self.with_rows(EXPRESSIONS, {1: PRODUCT, 2: packed(*[1] * 65537)}), "number of operands"),
            (self.changed({ARGUMENTS: encode(deep)}), "nesting of lists"),
            (zipped({**self.entries, RECORD: self.entries[RECORD] + b"\x2a\0" * 400000}), "in memory"),
        ]:
            with self.subTest(words):
                self.assert_refused(archive, "limit", words)

    def test_a_long_string_cannot_be_used_without_end(self):
        long, uses = self.record[STRINGS][0].count(0) + 1, 5000
        self.record[STRINGS][0] += b"a" * 2**20 + b"\0"
        notes = encode({1: packed(*[1] * uses), 2: packed(*[long] * uses)})
        self.assert_refused(self.changed({NOTES: notes, 14: uses}), "limit", "once written out")

    def test_equal_types_and_strings_are_one_row(self):
        more = "".join(f"    %r{i} = call_function[target=aten.relu](args = (%z,))\n" for i in range(50))
        record = decode(entries_of(self.export(LINEAR.replace("    return", more + "    return")))[RECORD])
        self.assertEqual(record[TYPES], self.record[TYPES])
        self.assertEqual(record[STRINGS][0].count(b"relu"), 1)
