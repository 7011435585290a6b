"""Includes point downward in the table of docs/development.md."""

import re
import unittest

from support import ROOT


class Layers(unittest.TestCase):
    def test_includes_point_downward(self):
        order = re.findall(r"^\| `lib/(\w+)/`", (ROOT / "docs/development.md").read_text(), re.M)
        self.assertEqual(
            sorted(order), sorted(path.name for path in (ROOT / "lib").iterdir() if any(path.rglob("*.h")))
        )
        for path in (ROOT / "lib").rglob("*.[ch]"):
            allowed = order[order.index(path.relative_to(ROOT / "lib").parts[0]) :]
            for folder in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
                self.assertIn(folder, allowed, path)

    def test_the_command_uses_only_the_public_header(self):
        for path in (ROOT / "cli").iterdir():
            self.assertNotRegex(path.read_text(), r'#include "\w+/', path)
