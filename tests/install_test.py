"""`make setup`, `make install`, `make static`, `make dist` and `make deb`, and the manual's C program."""

import os
import re
import shlex
import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path

from graphs import LINEAR, LINEAR_WEIGHTS
from support import FXPORT, ROOT, SANITIZED, FxportTest

BUILD = Path(FXPORT).parent


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*words):
    """Takes the binary and the objects under test as they are, so that nothing is compiled again."""
    environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS")}
    as_built = "-o", BUILD / "fxport", "-o", BUILD / "libfxport-internal.a"
    return output_of("make", "-s", *as_built, f"BUILD={BUILD}", *words, cwd=ROOT, env=environment)


@unittest.skipIf(SANITIZED, "an instrumented library needs its runtime")
class Install(FxportTest):
    def test_a_staged_install_and_its_removal(self):
        places = f"DESTDIR={self.folder}/a stage", "PREFIX=/opt/fx"
        make("install", *places)
        prefix = self.folder / "a stage/opt/fx"
        self.assertEqual(output_of(prefix / "bin/fxport", "--version"), self.fxport("--version").out)
        for path in "man/man1/fxport.1", "bash-completion/completions/fxport", "zsh/site-functions/_fxport":
            self.assertTrue((prefix / "share" / path).is_file(), path)
        self.assertIn("libdir=/opt/fx/lib\n", (prefix / "lib/pkgconfig/fxport.pc").read_text())

        declared = set(re.findall(r"^FXP_API [^(]*?(\w+)\(", (prefix / "include/fxport.h").read_text(), re.M))
        for flag, library in ("--dynamic", "libfxport.so"), ("--extern-only", "libfxport.a"):
            listing = output_of("nm", flag, "--defined-only", prefix / "lib" / library)
            self.assertEqual(set(re.findall(r" [A-Z] (\S+)", listing)), declared, library)

        make("uninstall", *places)
        self.assertEqual([path for path in prefix.rglob("*") if not path.is_dir()], [])

    def test_the_static_command_needs_no_other_file(self):
        make("static")
        static = BUILD / "static/fxport"
        self.assertNotRegex(output_of("readelf", "--program-headers", "--dynamic", static), "INTERP|NEEDED")
        export = "export", self.write("m.fx", LINEAR), "--weights", self.write("w.safetensors", LINEAR_WEIGHTS)
        self.assertEqual(self.fxport(*export, executable=static, env={}).stdout, self.fxport(*export).stdout)

    def test_the_manuals_program_against_both_libraries(self):
        make("install", f"PREFIX={self.folder}")
        source = self.write("walk.c", re.search("```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1])
        self.write("w.safetensors", LINEAR_WEIGHTS)
        self.fxport("export", "-", "--weights=w.safetensors", "-o", "m.pt2", stdin=LINEAR)
        libraries = self.folder / "lib"
        environment = {**os.environ, "PKG_CONFIG_PATH": f"{libraries}/pkgconfig", "LD_LIBRARY_PATH": str(libraries)}
        for how in [], ["--static"]:
            flags = shlex.split(output_of("pkg-config", *how, "--cflags", "--libs", "fxport", env=environment))
            output_of("cc", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", self.folder / "walk")
            self.assertEqual(
                output_of(self.folder / "walk", self.folder / "m.pt2", env=environment),
                "placeholder w = fc.weight : f32 2 2 (16 bytes)\n"
                "placeholder x : f32 n 2\n"
                "call_function out = aten.linear.default %x %w : f32 n 2\n"
                "output output %out\n",
            )
            for shared in libraries.glob("libfxport.so*"):
                shared.unlink()


class Dist(FxportTest):
    def test_the_tarball_is_whole_and_repeatable(self):
        tarball = Path(make("dist", f"BUILD={self.folder}").strip())
        first = tarball.read_bytes()
        with tarfile.open(tarball) as opened:
            tops, names = zip(*(name.split("/", 1) for name in opened.getnames()))
        self.assertEqual(set(tops), {tarball.name.removesuffix(".tar.gz")})
        self.assertLessEqual({"Makefile", "make/packages.sh", "schema/fxport.proto", "cli/main.c"}, set(names))
        self.assertEqual([name for name in names if name.startswith(("build", ".git/"))], [])
        make("dist", f"BUILD={self.folder}")
        self.assertEqual(tarball.read_bytes(), first)

    @unittest.skipIf(SANITIZED or not shutil.which("dpkg-shlibdeps"), "needs dpkg-dev and a plain build")
    def test_the_debian_package(self):
        package = (
            ROOT
            / re.search(r"'([^']*\.deb)'", make("deb", f"MAKE=make -o {FXPORT} -o {BUILD}/libfxport-internal.a"))[1]
        )
        self.assertIn("libyaml", output_of("dpkg-deb", "--field", package, "Depends"))
        output_of("dpkg-deb", "--extract", package, self.folder)
        self.assertEqual(output_of(self.folder / "usr/bin/fxport", "--version"), self.fxport("--version").out)
        self.assertTrue((self.folder / "usr/share/man/man1/fxport.1.gz").exists())


class Setup(FxportTest):
    """On a stand-in machine, where pkg-config finds no libdeflate until a stand-in apt-get is asked for it."""

    def setUp(self):
        super().setUp()
        self.log = self.folder / "apt.log"
        scripts = {
            "pkg-config": f'[ "$2" != libdeflate ] || grep -qs libdeflate-dev "{self.log}"',
            "apt-get": f'echo "$@" >> "{self.log}"',
            "sudo": 'exec "$@"',
        }
        for name, script in scripts.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def make(self, *goals):
        environment = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        command = ["make", "-j4", f"BUILD={self.folder}/build", *goals]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    def test_plain_make_names_what_is_missing_and_installs_nothing(self):
        done = self.make()
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("missing: libdeflate-dev\n", done.stderr)
        self.assertFalse(self.log.exists())

    def test_a_step_is_one_short_line_unless_all_is_asked_for(self):
        self.log.write_text("libdeflate-dev")
        goal = f"{self.folder}/build/lib/base/map.o"
        self.assertEqual(self.make(goal).stdout, "  CC   lib/base/map.c\n")
        self.assertIn("-Wall", self.make("-B", "V=1", goal).stdout)
        self.assertEqual(self.make("-Bs", goal).stdout, "")

    def test_setup_installs_it_before_any_other_goal(self):
        done = self.make(f"{self.folder}/build/lib/base/map.o", "setup")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(self.log.read_text(), r"\Aupdate.*\ninstall .*recommends libdeflate-dev\n\Z")
        self.log.write_text("libdeflate-dev")
        self.assertEqual((self.make("setup").returncode, self.log.read_text()), (0, "libdeflate-dev"))
