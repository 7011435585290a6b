"""What every command does alike: options, help, colour, pipes, the man page and completion."""

import os
import pty
import re
import shutil
import signal
import subprocess
import unittest

from graphs import BRANCHES, FAULTY, GOOD, WARNED, graph, layers, safetensors
from support import FXPORT, ROOT, FxportTest

COMMANDS = [
    "check",
    "export",
    "print",
    "shapes",
    "dims",
    "cost",
    "extract",
    "inspect",
    "diff",
    "view",
    "ops",
    "explain",
]


class Options(FxportTest):
    def test_version_is_the_headers(self):
        version = re.search(r'FXP_VERSION "(.*)"', (ROOT / "lib/include/fxport.h").read_text())[1]
        self.assertEqual(self.fxport("--version").out, f"fxport {version}\n")

    def test_help_lists_every_command(self):
        self.assertEqual(re.findall(r"^  ([a-z]+) ", self.fxport("--help").out, re.M), COMMANDS)
        self.assertIn("Usage:", self.fxport(status=2).err)
        for command in COMMANDS:
            self.assertEqual(self.fxport(command, "--help").out, self.fxport("help", command).out)

    def test_man_page_and_manual_have_every_command_and_option(self):
        page = (ROOT / "packaging/fxport.1").read_text().replace("\\-", "-")
        manual = (ROOT / "docs/commands.md").read_text()
        for command in COMMANDS:
            self.assertRegex(page, rf"\.B[IR] {command} ")
            for option in re.findall(r"^  ....(--[a-z-]+)", self.fxport(command, "-h").out, re.M):
                self.assertIn(option, page)
                self.assertIn(option, manual)

    def test_values_may_be_attached_and_options_ended(self):
        self.write("--odd", GOOD)
        self.assertEqual(self.fxport("shapes", "--dim=n=3", "--", "--odd").out, "x    f32[3, 4]\nout  f32[3, 4]\n")
        self.fxport("export", "-om.pt2", "./--odd")
        self.assertTrue((self.folder / "m.pt2").exists())

    def test_usage_errors_name_the_cause(self):
        self.write("m.fx", GOOD)
        for words, said in [
            ("chekc m.fx", "did you mean 'check'?"),
            ("--strict check", "a command must come before '--strict'"),
            ("check m.fx --stirct", "did you mean '--strict'?"),
            ("print m.fx --target torch", "print has no option '--target'"),
            ("check m.fx -z", "no option '-z'"),
            ("check m.fx --strict=yes", "takes no value"),
            ("check m.fx --target", "needs a value"),
            ("check m.fx --target torch-9", "torch-9"),
            ("export m.fx --target onnx", "onnx"),
            ("check m.fx --format xml", "text|json|sarif|github"),
            ("check m.fx --dynamic x", "NAME:AXIS"),
            ("check m.fx --allow edge_size", "did you mean 'edge-size'?"),
            ("check m.fx --allow limit --deny limit", "both allowed and denied"),
            ("check m.fx -j0", "from 1 up"),
            ("export m.fx -o a -o b", "given twice"),
            ("shapes m.fx --dim n=two", "NAME=N"),
            ("shapes m.fx --dim n=99999999999999999999", "NAME=N"),
            ("shapes m.fx --dim n=2 --dim n=3", "two sizes"),
            ("shapes m.fx --dim batch=2", "batch"),
            ("print", "needs INPUT"),
            ("print m.fx other", "'other' is one too many"),
            ("diff - -", "only once"),
            ("check m.fx m.fx --spec -", "only once"),
            ("check", "fxport.yaml"),
            ("print absent.fx", "absent.fx"),
        ]:
            with self.subTest(words):
                done = self.fxport(*words.split(), status=2)
                self.assertIn(said, done.err)
                self.assertEqual(done.out, "")

    def test_quiet_keeps_only_failures(self):
        self.assertIn("edge-size", self.fxport("print", "-", stdin=WARNED).err)
        self.assertEqual(self.fxport("print", "-q", "-", stdin=WARNED).err, "")
        done = self.fxport("check", "-q", "-", stdin=WARNED)
        self.assertEqual(done.out + done.err, "")
        self.assertIn("edge-size", self.fxport("check", "-q", "--strict", "-", stdin=WARNED, status=1).err)


class Rendering(FxportTest):
    def test_a_diagnostic_has_place_code_and_caret(self):
        self.write("m.fx", FAULTY)
        head, quote, caret = self.fxport("print", "m.fx", status=1).err.splitlines()[:3]
        self.assertRegex(head, r"^m\.fx:7:5: error\[shape-mismatch\]: ")
        self.assertEqual(quote, "    7 | " + FAULTY.splitlines()[6])
        self.assertEqual(caret, "      |     ^")

    def test_the_models_own_line_is_shown(self):
        done = self.fxport("check", "-", stdin=BRANCHES.replace('wave: "f32', 'wave: "i64'), status=1)
        self.assertIn("= from: model.py:7: return x.sin()", done.err)

    def test_a_long_line_is_cut_around_the_caret(self):
        many = ", ".join(["%x"] * 300)
        text = graph("inputs:\n  x: f32[2]", "x", f"out = aten.cat([{many}, %lost, {many}])")
        quote, caret = self.fxport("check", "-", stdin=text, status=1).err.splitlines()[1:3]
        self.assertRegex(quote, r"^    7 \| \.\.\..{160}\.\.\.$")
        self.assertEqual(quote[caret.index("^") :][:5], "%lost")

    def test_control_characters_never_reach_the_terminal(self):
        name = "a\x1b]0;title\x07\u009b\u202e.fx"
        self.write(name, FAULTY.replace("{})", "{})  # \x07\u009b\u202e"))
        for command in ["check"], ["check", "--format=github"], ["check", "--format=json"], ["inspect"]:
            done = self.fxport(*command, name, status=1)
            self.assertNotRegex(done.out + done.err, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
        self.assertIn(r"a\x1b]0;title\x07\u009b\u202e.fx:7", self.fxport("check", name, status=1).err)


class Terminals(FxportTest):
    def on_terminal(self, *args, **variables):
        """The exit code, and what a terminal on both outputs shows."""
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        shown = b""
        with subprocess.Popen([FXPORT, *args], stdout=theirs, stderr=theirs, cwd=self.folder, env=environment) as run:
            os.close(theirs)
            try:
                while piece := os.read(ours, 4096):
                    shown += piece
            except OSError:  # how a terminal ends
                pass
        os.close(ours)
        return run.returncode, shown.decode()

    def test_colour(self):
        self.write("m.fx", FAULTY)
        self.assertIn("\x1b[1;31m", self.on_terminal("check", "m.fx")[1])
        self.assertNotIn("\x1b", self.on_terminal("check", "m.fx", NO_COLOR="1")[1])
        self.assertNotIn("\x1b", self.on_terminal("check", "m.fx", "--color=never")[1])
        self.assertNotIn("\x1b", self.fxport("check", "m.fx", status=1).err)
        self.assertIn("\x1b[", self.fxport("check", "m.fx", "--color", "always", status=1).err)

    def test_archives_and_pages_stay_off_a_terminal(self):
        self.write("m.fx", GOOD)
        for command in "export", "view":
            code, shown = self.on_terminal(command, "m.fx")
            self.assertEqual(code, 2)
            self.assertIn("not for a terminal", shown)

    def test_large_weights_get_a_progress_line(self):
        size = 5 << 20
        spec = f"inputs:\n  w: {{type: 'f32[{size}]', kind: buffer, target: w}}"
        self.write("m.fx", graph(spec, "w", "out = aten.relu(%w)"))
        self.write("w.safetensors", safetensors(w=([size], bytes(size))))
        export = "export", "m.fx", "--weights", "w.safetensors", "-o", "m.pt2"
        self.assertRegex(self.on_terminal(*export)[1], r"100% \(20 of 20 MiB\)\r\x1b\[K$")
        self.assertEqual(self.fxport(*export).err, "")

    def test_a_closed_pipe_ends_it_in_silence(self):
        self.write("m.fx", layers(4))
        for command in ["print", "m.fx"], ["check", "m.fx"], ["ops"]:
            reader, writer = os.pipe()
            os.close(reader)
            done = subprocess.run(
                [FXPORT, *command], stdout=writer, stderr=subprocess.PIPE, cwd=self.folder, restore_signals=False
            )
            os.close(writer)
            self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_one_error(self):
        self.write("m.fx", GOOD)
        for command in ["print", "m.fx"], ["check", "m.fx"], ["export", "m.fx"], ["ops"], ["--help"]:
            with open("/dev/full", "wb") as full:
                done = subprocess.run([FXPORT, *command], stdout=full, stderr=subprocess.PIPE, cwd=self.folder)
            self.assertEqual(done.returncode, 2, command)
            self.assertRegex(done.stderr.decode(), r"\Afxport: .*No space left on device\n\Z")


class Completion(FxportTest):
    CASES = [
        (["sh"], ["shapes"]),
        (["check", "--str"], ["--strict"]),
        (["check", "--format", "s"], ["sarif"]),
        (["view", "--format", "d"], ["dot"]),
        (["export", "--target", "fx"], ["fxport"]),
        (["check", "--allow", "edge"], ["edge-size"]),
        (["explain", "unser"], ["unserializable"]),
    ]

    @unittest.skipUnless(shutil.which("bash"), "needs bash")
    def test_bash(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _fxport "$1"; echo "${COMPREPLY[@]}"'
        for words, offered in [*self.CASES, (["print", "--style", "=", "p"], ["python"]), (["check", "m"], [])]:
            command = ["bash", "-c", script, ROOT / "packaging/completion.bash", FXPORT, *words]
            self.assertEqual(subprocess.check_output(command, text=True).split(), offered, words)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh(self):
        """Types each line and a Tab into an interactive shell, and reads the line back."""
        self.write("_fxport", (ROOT / "packaging/completion.zsh").read_text())
        self.write(
            "setup.zsh",
            f"path=({os.path.dirname(FXPORT)!r} $path); fpath=($PWD $fpath)\n"
            "autoload -U compinit; compinit -u -D\n"
            'keep() { print -r -- $BUFFER >> lines; BUFFER= }; zle -N keep; bindkey -e; bindkey "^T" keep\n'
            "print READY$((1 + 1))\n",
        )
        typed = "".join(f"fxport {' '.join(words)}\t\x14" for words, _ in self.CASES)
        driver = (
            "zmodload zsh/zpty; zpty shell zsh -f -i; zpty -w shell source setup.zsh; "
            "zpty -r shell seen '*READY2*'; zpty -w shell $1exit; zpty -r shell >/dev/null"
        )
        subprocess.run(["zsh", "-fc", driver, "zsh", typed], cwd=self.folder, timeout=60)
        completed = [line.split()[-1:] for line in (self.folder / "lines").read_text().splitlines()]
        self.assertEqual(completed, [offered for _, offered in self.CASES])
