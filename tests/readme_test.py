"""The README's examples, run as they are written. "..." in their output stands for any text."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import FXPORT, ROOT, TESTDATA, FxportTest


class Readme(FxportTest):
    def test_readme_examples_print_what_they_show(self):
        shutil.copytree(TESTDATA / "examples", self.folder, dirs_exist_ok=True)
        sessions = "".join(re.findall(r"^```console\n(.*?)^```", (ROOT / "README.md").read_text(), re.S | re.M))
        examples = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", sessions, re.M)
        self.assertGreater(len(examples), 3)
        environment = {**os.environ, "PATH": f"{Path(FXPORT).parent}:{os.environ['PATH']}"}
        for command, shown in examples:
            done = subprocess.run(
                command, shell=True, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            self.assertRegex(done.stdout.decode(), r"(?s)\A" + ".*".join(map(re.escape, shown.split("..."))) + r"\Z")

    def test_links_in_the_manual_lead_somewhere(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\((?!https?:)([\w./-]+)[^)]*\)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
