"""`view`: the DOT text, and the page in a real browser."""

import html
import json
import re
import shutil
import subprocess
import unittest

from bench.graphs import Chain
from graphs import BRANCHES, FAULTY, GOOD, LINEAR, layers
from support import FxportTest

CHROMIUM = shutil.which("chromium")
HOSTILE = "</script><!--<script><img src=x onerror=attacked()>\"\\N&lt;'\u2028"

# Appended to the page. It acts as a user does, through events, and leaves what it saw in the document.
DRIVER = """<script>
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (selector, text) => all(selector).find((element) => element.textContent.includes(text))
    .dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const find = (words) => {
    const box = document.getElementById("search");
    box.value = words;
    box.dispatchEvent(new Event("input"));
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  };
  const seen = {};
  STEPS
  document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
}
</script>"""


def with_hostile_weight():
    return LINEAR.replace("fc.weight", json.dumps(HOSTILE))


class Files(FxportTest):
    def test_dot(self):
        self.fxport("view", "-", "-o", "m.dot", stdin=FAULTY, status=1)
        drawn = (self.folder / "m.dot").read_text()
        self.assertIn('n1 [label="out\\naten.mm.default\\nshape-mismatch", fillcolor=', drawn)
        self.assertEqual(drawn.count('n0 -> n1 [label=" f32[2, 3]"];'), 2)
        self.assertEqual(self.fxport("view", "-", "--format=dot", stdin=BRANCHES).out.count("subgraph cluster_"), 2)

    def test_an_edge_shows_only_the_result_that_it_carries(self):
        g = Chain({"x": "f32[101, n]"}, n="{min: 1}")
        parts = g("aten.split.Tensor", "%x", 2)
        source = "\n".join(g.returning(g("aten.add.Tensor", g("aten.cat", parts), g("operator.getitem", parts, 50))))
        drawn = self.fxport("view", "-", "--format=dot", stdin=source).out
        self.assertEqual(re.findall(r'n1 -> n\d+ \[label=" (.*)"', drawn), ["51 results", "f32[1, n]"])

    def test_names_stay_inside_dot_strings(self):
        hostile, plain = (
            self.fxport("view", "-", "--format=dot", stdin=t).out
            for t in (with_hostile_weight().replace(r"\u2028", ""), LINEAR)
        )
        self.assertIn(r"\"\\N&amp;lt;", hostile)
        strings = re.compile(r'"(\\.|[^"\\])*"')
        self.assertEqual(strings.sub("", hostile), strings.sub("", plain))

    def test_the_page_refers_to_nothing_outside(self):
        page = self.fxport("view", "-", stdin=GOOD).out
        self.assertIn("default-src 'none'", page)
        self.assertNotRegex(page, r"https?:|\b(src|href)=|url\(")

    def test_no_graph_leaves_the_old_file(self):
        old = self.write("m.html", "earlier")
        self.fxport("view", "-", "-o", old, stdin="not a graph", status=1)
        self.assertEqual(old.read_text(), "earlier")


@unittest.skipUnless(CHROMIUM, "needs chromium")
class Browser(FxportTest):
    def browse(self, text, steps, name="m.fx", status=0):
        self.write(name, text)
        page = self.write("m.html", self.fxport("view", name, status=status).out + DRIVER.replace("STEPS", steps))
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
        flags += [f"--user-data-dir={self.folder}/profile", "--enable-logging=stderr", "--dump-dom"]
        done = subprocess.run([CHROMIUM, *flags, page.as_uri()], capture_output=True, text=True, timeout=120)
        self.assertNotIn("CONSOLE", done.stderr)
        return json.loads(html.unescape(re.search("<output>(.*)</output>", done.stdout, re.S)[1]))

    def test_a_large_model_is_folded_and_searched(self):
        seen = self.browse(
            layers(1600),
            """seen.first = all("#picture *").length;
            find("act1234");
            seen.selected = texts(".selected text");
            seen.labels = texts(".label");
            seen.details = texts("#panel p");
            seen.after = all("#picture *").length;""",
        )
        self.assertLess(max(seen["first"], seen["after"]), 5000)
        self.assertEqual(seen["selected"], ["relu", "act1234"])
        self.assertIn("f32[n, 8]", seen["labels"])
        self.assertIn("aten.relu.default(%sum1234)", seen["details"])

    def test_a_click_opens_a_group_that_hides_an_error(self):
        seen = self.browse(
            BRANCHES.replace('wave: "f32', 'wave: "i64'),
            """click("button", "Fold all");
            seen.folded = [texts(".folded.error .heading"), texts(".node.error").length];
            click(".folded", "yes");
            seen.open = texts(".node.error text");
            click(".node.error", "");
            seen.details = texts("#panel *").join();
            click(".open", "yes");
            seen.again = texts(".node.error").length;""",
            status=1,
        )
        self.assertEqual((seen["folded"], seen["again"]), ([["+ yes"], 0], 0))
        self.assertEqual(seen["open"], ["sin", "wave", "error[annotation-mismatch]"])
        self.assertIn("return x.sin()", seen["details"])

    def test_hostile_names_stay_text(self):
        name = "<img src=x onerror=attacked()>.fx"
        seen = self.browse(
            with_hostile_weight(),
            """find("onerror");
            seen.details = texts("#panel p");
            seen.title = document.title;
            seen.elements = all("img, script").length;""",
            name,
        )
        self.assertIn(f"parameter {HOSTILE}", seen["details"])
        self.assertEqual((seen["title"], seen["elements"]), (name, 3))
