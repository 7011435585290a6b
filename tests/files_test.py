"""Reading from and writing to files, pipes and devices: the old output or a whole new one, and no litter."""

import os
import resource
import shlex
import signal
import stat
import subprocess
import threading
import time
from pathlib import Path

from archive_support import LINEAR, ArchiveTest, entries_of, with_header, zipped
from graphs import GOOD, LINEAR_WEIGHTS
from graphs import LINEAR as LINEAR_GRAPH
from support import FXPORT

HUGE = """---
inputs:
  w: {type: "u8[68719476736]", kind: buffer, target: w}
---
graph():
    %w = placeholder[target=w]
    return (w,)
"""
FAILING_SYNC = """#include <errno.h>
#include <sys/stat.h>
int fsync(int descriptor) {
    struct stat status;
    errno = EIO;
    return fstat(descriptor, &status) || S_ISKIND(status.st_mode) ? -1 : 0;
}
"""


class Files(ArchiveTest):
    def setUp(self):
        super().setUp()
        self.archive = self.linear()
        self.source = self.write("in/model.pt2", self.archive)
        self.out = self.write("out/model.pt2", "earlier")

    def export_to(self, path, **options):
        return self.fxport("export", self.source, "--target", "fxport", "-o", path, **options)

    def assert_only_output(self, content):
        self.assertEqual(list(self.out.parent.iterdir()), [self.out])
        self.assertEqual(self.out.read_bytes(), content)

    def test_unreadable_inputs(self):
        self.assertIn("Is a directory", self.fxport("print", self.folder, status=2).err)
        self.assertIn("No such file", self.fxport("print", "absent", status=2).err)

    def test_a_long_pipe_is_spooled_without_a_trace(self):
        entries, spool = {**entries_of(self.archive), "model/extra/big": os.urandom(9 << 20)}, self.folder / "spool"
        arguments = ["export", "-", "--target", "fxport"]
        options = {"stdin": zipped(entries), "env": {**os.environ, "TMPDIR": str(spool)}}
        self.assertIn("TMPDIR", self.fxport(*arguments, status=2, **options).err)
        spool.mkdir()
        self.assertTrue(entries_of(self.fxport(*arguments, **options).stdout) == entries)
        self.assertEqual(list(spool.iterdir()), [])

    def test_standard_input_is_read_from_where_it_stands(self):
        with open(self.write("joined", b"skipped" + self.archive), "rb", buffering=0) as joined:
            joined.seek(len("skipped"))
            done = subprocess.run([FXPORT, "export", "-", "--target", "fxport"], stdin=joined, capture_output=True)
        self.assertEqual(done.stdout, self.archive)

    def test_text_past_the_limit(self):
        os.truncate(self.write("long.fx", LINEAR), 2**30 + 1)
        self.assertIn("error[limit]", self.fxport("print", "long.fx", status=1).err)

    def test_the_output_may_be_the_input(self):
        self.export_to(self.source)
        self.assertEqual(self.source.read_bytes(), self.archive)

    def test_no_other_input_is_overwritten(self):
        _, spec, nodes = GOOD.split("---\n")
        files = {"m.fx": LINEAR_GRAPH, "nodes.fx": nodes, "spec.yaml": spec, "ops.yaml": "", "w.pt2": self.archive}
        files |= {"shard": LINEAR_WEIGHTS, "index.json": '{"weight_map": {"fc.weight": "shard"}}'}
        for name, content in files.items():
            self.write(name, content)
        (self.folder / "link").symlink_to("m.fx")
        self.fxport("export", "m.fx", "--weights=shard", "-o", "w.pt2")
        for *command, output in [
            ("view", "w.pt2", "w.pt2"),
            ("view", "m.fx", "link"),
            ("export", "m.fx", "./m.fx"),
            ("export", "nodes.fx", "--spec=spec.yaml", "spec.yaml"),
            ("export", "m.fx", "--ops=ops.yaml", "ops.yaml"),
            ("export", "m.fx", "--weights=w.pt2", "w.pt2"),
            ("export", "m.fx", "--weights=index.json", "index.json"),
            ("export", "m.fx", "--weights=index.json", "shard"),
        ]:
            with self.subTest(command):
                before = (self.folder / output).read_bytes()
                self.assertIn("would overwrite the input", self.fxport(*command, "-o", output, status=2).err)
                self.assertEqual((self.folder / output).read_bytes(), before)

    def test_an_open_descriptor_is_written_from_where_it_stands(self):
        export = shlex.join([FXPORT, "export", str(self.source), "--target=fxport"])
        for script in [
            f"printf a > log; {export} -o /dev/stdout >> log; printf z >> log",
            f"(printf a; {export} -o /dev/fd/7 7>&1; printf z) > log",
            f"printf a > log; exec 7>> log; ({export} -o /proc/$$/fd/7 7>&-); printf z >&7",
        ]:
            subprocess.run(["sh", "-ec", script], cwd=self.folder, check=True)
            self.assertEqual((self.folder / "log").read_bytes(), b"a" + self.archive + b"z", script)

    def test_a_failed_sync_leaves_the_old_file(self):
        """A stand-in for fsync fails for files, or for folders, which are synced after the rename."""
        for kind, content in ("REG", b"earlier"), ("DIR", self.archive):
            source = self.write("sync.c", FAILING_SYNC.replace("KIND", kind))
            subprocess.run(["cc", "-shared", "-fPIC", source, "-o", self.folder / "sync.so"], check=True)
            preload = {"LD_PRELOAD": str(self.folder / "sync.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
            self.assertIn("Input/output error", self.export_to(self.out, status=2, env=os.environ | preload).err)
            self.assert_only_output(content)

    def test_permissions_are_kept_or_follow_the_umask(self):
        self.out.chmod(0o604)
        self.export_to(self.out)
        self.export_to("new.pt2", umask=0o027)
        self.assertEqual(stat.S_IMODE(self.out.stat().st_mode), 0o604)
        self.assertEqual(stat.S_IMODE((self.folder / "new.pt2").stat().st_mode), 0o640)

    def test_links_are_followed(self):
        for name, target in (("link", "out/model.pt2"), ("dangling", "fresh.pt2")):
            (self.folder / name).symlink_to(target)
            self.export_to(name)
            self.assertTrue((self.folder / name).is_symlink())
            self.assertEqual((self.folder / target).read_bytes(), self.archive)

    def test_a_fifo_and_standard_output_are_written_in_place(self):
        fifo, received = self.folder / "fifo", []
        os.mkfifo(fifo)
        reader = threading.Thread(target=lambda: received.append(fifo.read_bytes()), daemon=True)
        reader.start()
        self.export_to(fifo)
        reader.join(60)
        self.assertEqual(received, [self.archive])
        self.assertTrue(fifo.is_fifo())
        self.assertEqual(self.export_to("/dev/stdout").stdout, self.archive)

    def test_unwritable_outputs(self):
        (self.folder / "loop").symlink_to("loop")
        for path, reason in (("absent/a.pt2", "No such file"), ("out", "Is a directory"), ("loop", "symbolic links")):
            self.assertRegex(self.export_to(path, status=2).err, f"cannot write {path}: .*{reason}")

    def test_a_full_disk_leaves_the_old_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertIn("cannot write", self.export_to(self.out, status=2, preexec_fn=limit_file_size).err)
        self.assert_only_output(b"earlier")

    def test_a_signal_leaves_the_old_file(self):
        header = with_header({"w": {"dtype": "U8", "shape": [2**36], "data_offsets": [0, 2**36]}})
        os.truncate(self.write("sparse", header), len(header) + 2**36)
        command = [FXPORT, "export", self.write("huge.fx", HUGE), "--weights", self.folder / "sparse", "-o", self.out]
        for number in (signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(command) as process:
                while process.poll() is None and not self.is_writing(process):
                    time.sleep(0.002)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assert_only_output(b"earlier")

    def is_writing(self, process):
        try:
            files = list(Path(f"/proc/{process.pid}/fd").iterdir())
            return any(os.readlink(file).startswith(str(self.out.parent)) and file.stat().st_size for file in files)
        except OSError:
            return False

    def test_exports_that_race_leave_one_whole_file(self):
        sources = [zipped({**entries_of(self.archive), "model/extra/n": bytes([n]) * 2**20}) for n in range(4)]
        paths = [self.write(f"in/{n}.pt2", source) for n, source in enumerate(sources)]
        racers = [subprocess.Popen([FXPORT, "export", path, "--target", "fxport", "-o", self.out]) for path in paths]
        self.assertEqual([racer.wait() for racer in racers], [0] * 4)
        self.assertTrue(self.out.read_bytes() in [self.export(source) for source in sources])
        self.assertEqual(list(self.out.parent.iterdir()), [self.out])
