"""The ZIP container, and files that are no archive."""

import gzip
import io
import pickle
import struct
import zipfile

from archive_support import RECORD, TENSORS, ArchiveTest, entries_of, flipped, safetensors, zipped

CRC, STORED_SIZE, SIZE, HEADER_OFFSET = 16, 20, 24, 42


def patch_directory(archive, name, *changes):
    """Sets 32-bit fields, as (offset, value), in an entry's directory record."""
    data, record = bytearray(archive), archive.rindex(name.encode()) - 46
    for offset, value in changes:
        struct.pack_into("<I", data, record + offset, value)
    return bytes(data)


class Container(ArchiveTest):
    def test_stored_entries_are_aligned_and_undated(self):
        for target in ("fxport", "torch", "torch-2.8", "torch-2.4"):
            archive = self.linear(target)
            for info in zipfile.ZipFile(io.BytesIO(archive)).infolist():
                lengths = struct.unpack_from("<HH", archive, info.header_offset + 26)
                self.assertEqual((info.header_offset + 30 + sum(lengths)) % 64, 0, info)
                self.assertEqual(info.date_time, (1980, 1, 1, 0, 0, 0))

    def test_a_second_export_keeps_every_byte_and_a_pipe_gets_what_a_file_does(self):
        for target in ("fxport", "torch", "torch-2.8", "torch-2.4"):
            with self.subTest(target):
                archive = self.linear(target)
                self.fxport("export", "-", "--target", target, "-o", "again.pt2", stdin=archive)
                self.assertEqual((self.folder / "again.pt2").read_bytes(), archive)

    def test_an_archive_that_was_zipped_again_is_the_same_archive(self):
        for target in ("fxport", "torch-2.8"):
            archive = self.linear(target)
            entries = {"model/": b"", **entries_of(archive)}
            self.assertEqual(self.export(zipped(entries, zipfile.ZIP_DEFLATED), target=target), archive)

    def test_extra_files_are_carried_between_layouts(self):
        archive = zipped({**entries_of(self.linear()), "model/extra/notes.txt": b"kept", "model/other/x": b"too"})
        flat = self.export(archive, target="torch-2.6")
        self.assertEqual(entries_of(flat)["extra_files/notes.txt"], b"kept")
        back = entries_of(self.export(flat))
        self.assertEqual((back["model/extra/notes.txt"], back["model/other/x"]), (b"kept", b"too"))

    def test_more_entries_than_16_bits_can_count(self):
        extras = {f"model/extra/{i}": b"" for i in range(66000)}
        archive = self.export(zipped({**entries_of(self.linear()), **extras}))
        self.assertLessEqual(set(extras), set(zipfile.ZipFile(io.BytesIO(archive)).namelist()))
        self.assertTrue(self.export(archive) == archive)

    def test_truncated(self):
        archive = self.linear()
        for size in (4, 100, len(archive) // 2, len(archive) - 1):
            self.assert_refused(archive[:size], "bad-archive", "truncated")

    def test_duplicate_entries_in_any_case(self):
        entries = list(entries_of(self.linear()).items())
        for name in (RECORD, RECORD.upper()):
            self.assert_refused(zipped([*entries, (name, b"")]), "bad-archive", "duplicate")

    def test_directories_that_lie(self):
        archive, name = self.linear(), "model/data/weights/weight_0"
        for changes, words in [
            ([(STORED_SIZE, 200), (SIZE, 200)], "overlaps"),
            ([(STORED_SIZE, 2**31), (SIZE, 2**31)], "past the end"),
            ([(HEADER_OFFSET, 2**31)], "past the end"),
            ([(HEADER_OFFSET, archive.index(b"PK\3\4", 1))], "overlaps"),
            ([(HEADER_OFFSET, 1)], "disagrees with the directory"),
            ([(SIZE, 25)], "two different sizes"),
            ([(CRC, 1)], "checksum"),
            ([(8, 1)], "encrypted"),
            ([(8, 12 << 16)], "compression method 12"),
            ([(0, 0)], "damaged directory"),
        ]:
            with self.subTest(words):
                self.assert_refused(patch_directory(archive, name, *changes), "bad-archive", words)

    def test_end_records_that_lie(self):
        archive = self.linear()
        self.assert_refused(flipped(archive, len(archive) - 6), "bad-archive", "does not fit its directory")
        self.assert_refused(flipped(archive, len(archive) - 18), "bad-archive", "split ZIP")

    def test_entry_names(self):
        archive = self.linear()
        self.assert_refused(archive.replace(b"weight_0", b"weight_\xff"), "bad-archive", "UTF-8")
        self.assert_refused(zipped({**entries_of(archive), "stray": b""}), "bad-archive", "outside")
        self.assert_refused(zipped({**entries_of(archive), "../escape": b""}), "unsafe-content", "../escape")

    def test_deflated_entries_that_lie(self):
        entries = entries_of(self.linear())
        archive, size = bytearray(zipped(entries, zipfile.ZIP_DEFLATED)), len(entries[RECORD])
        header = zipfile.ZipFile(io.BytesIO(archive)).getinfo(RECORD).header_offset
        archive[header + 6] |= 8  # leaves the sizes to the directory
        for stated, code, words in [
            (size - 1, "bad-archive", "more than its stated"),
            (size + 1, "bad-archive", "less than its stated"),
            (2**29, "limit", "times its size"),
            (2**31, "limit", "larger than"),
        ]:
            self.assert_refused(patch_directory(bytes(archive), RECORD, (SIZE, stated)), code, words)
        archive[header + 30 + len(RECORD)] = 0xFF
        self.assert_refused(bytes(archive), "bad-archive", "cannot be inflated")

    def test_other_kinds_of_file_are_named(self):
        for content, words in [
            (zipped({"m/data/aotinductor/model/a.wrapper.so": b"", "m/archive_format": b"pt2"}), "AOTInductor"),
            (zipped({"m/data.pkl": b"", "m/data/0": b""}), "torch.save checkpoint"),
            (zipped({"m/data.pkl": b"", "m/constants.pkl": b"", "m/code/m.py": b""}), "TorchScript"),
            (zipped({"m/data/weights/weight_0": b"", "m/archive_format": b"pt2"}), "torch.export.save that failed"),
            (zipped({"readme.txt": b""}), "no exported program"),
            (zipped({}), "no exported program"),
            (b"\x08\x09\x12\x07pytorch\x1a\x052.4.1:\x00", "ONNX"),
            (safetensors(TENSORS), "safetensors"),
            (pickle.dumps({"a": 1}, 2), "pickle"),
            (b"GGUF\3\0\0\0", "GGUF"),
            (b"\x1c\0\0\0ET12", "ExecuTorch"),
            (gzip.compress(b"graph():"), "gzip"),
            (bytes(range(256)), "binary data"),
        ]:
            with self.subTest(words):
                self.assert_refused(content, "bad-archive", words)
