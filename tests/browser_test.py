"""The page of `view` in a real browser, from a file:// address."""

import html
import json
import re
import shutil
import subprocess
import unittest

from bench.graphs import tangle
from graphs import BRANCHES, HOSTILE, HOSTILE_WEIGHT, blocks, layers
from support import FxportTest

CHROMIUM = shutil.which("chromium")

# Appended to the page. It acts as a user does, through events, and leaves what it saw in the document.
DRIVER = """<script>
(async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (selector, text) => all(selector).find((element) => element.textContent.includes(text))
    .dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const next = () => search.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  const find = (words) => {
    search.value = words;
    search.dispatchEvent(new Event("input"));
    next();
  };
  const fill = (name, size) => {
    const box = document.querySelector(`#dims [name=${name}]`);
    box.value = size;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const goBack = () => new Promise((done) => {
    addEventListener("popstate", done, { once: true });
    click("button", "Back");
  });
  const boxOf = (selector) => document.querySelector(selector).getBoundingClientRect();
  const seen = {};
  STEPS
  document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
})();
</script>"""


# Follows the highlighted lines from the foot of one box, and gives the names of the boxes that they reach.
FOLLOW = """const follow = (name) => {
  const pieces = document.querySelector(".traced").getAttribute("d").split("M").slice(1).map((d) => {
    const path = document.createElementNS(picture.namespaceURI, "path");
    path.setAttribute("d", `M${d}`);
    return [0, path.getTotalLength()].map((length) => path.getPointAtLength(length));
  });
  const boxes = all(".node").map((node) => [[...node.querySelectorAll("text")].map((text) => text.textContent),
    node.querySelector("rect").getBBox()]);
  const touches = ({ x, y }, box, side) => Math.abs(y - side) < 1 && x >= box.x && x <= box.x + box.width;
  const [, start] = boxes.find(([lines]) => lines.includes(name));
  const reached = new Set(pieces.filter(([from]) => touches(from, start, start.y + start.height)));
  for (const [, end] of reached) {
    for (const piece of pieces) if (Math.hypot(piece[0].x - end.x, piece[0].y - end.y) < 1) reached.add(piece);
  }
  return boxes.filter(([, box]) => [...reached].some(([, end]) => touches(end, box, box.y))).map(([lines]) => lines[0]);
};"""


@unittest.skipUnless(CHROMIUM, "needs chromium")
class Browser(FxportTest):
    def browse(self, text, steps, name="m.fx", status=0):
        self.write(name, text)
        page = self.write("m.html", self.fxport("view", name, status=status).out + DRIVER.replace("STEPS", steps))
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
        flags += [f"--user-data-dir={self.folder}/profile", "--enable-logging=stderr", "--dump-dom"]
        flags += ["--window-size=1200,800", "--virtual-time-budget=5000"]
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
            HOSTILE_WEIGHT,
            """find("onerror");
            seen.details = texts("#panel p");
            seen.title = document.title;
            seen.elements = all("img, script").length;""",
            name,
        )
        self.assertIn(f"parameter {HOSTILE}", seen["details"])
        self.assertEqual((seen["title"], seen["elements"]), (name, 3))

    def test_lines_run_unbroken_through_modules(self):
        seen = self.browse(
            blocks(idle=150),
            FOLLOW
            + """const [whole, view] = [boxOf("#picture"), boxOf("#canvas")];
            seen.fitted = whole.width > 100 && whole.width <= view.width && whole.height <= view.height;
            seen.idle = texts("#picture text").filter((text) => /idle|count/.test(text));
            const listed = () => texts("#panel button").filter((text) => text.includes(".count")).length;
            seen.listed = [listed()];
            click("#panel button", "Show the other");
            seen.listed.push(listed());
            for (const name of ["wave", "both", "first"]) find(name);
            seen.reached = follow("first");
            click("button", "Fold all");
            find("Block");
            seen.count = texts("#found");
            seen.shares = [texts(".selected text")];
            next();
            seen.count.push(...texts("#found"));
            seen.shares.push(texts(".selected text"));
            seen.hosts = ["embed.weight", "head.weight"].map((name) => (find(name), state.shown.name));
            fill("n", 7);
            find("mixed");
            seen.labels = [...new Set(texts(".label text").filter((text) => text.startsWith("f32")))].sort();
            seen.details = texts("#panel p");
            fill("n", 100);
            seen.problem = texts("[role=alert]");""",
        )
        self.assertEqual((seen["fitted"], seen["idle"], seen["listed"]), (True, [], [100, 150]))
        self.assertEqual(sorted(seen["reached"]), ["cat", "sin"])
        self.assertEqual([count.split()[:2] for count in seen["count"]], [["1", "of"], ["2", "of"]])
        self.assertEqual(
            seen["shares"], [["+ blocks.0", "Block, 2 nodes"], ["+ blocks.1", "Block, 3 nodes", "40% of flops"]]
        )
        self.assertEqual(seen["hosts"], ["first", "out"])
        self.assertEqual(seen["labels"], ["f32[14, 8]", "f32[7, 8]"])
        self.assertIn("1.8 kflops, 40% of flops", seen["details"])
        self.assertEqual(seen["problem"], ["n must be from 2 to 99"])

    def test_branches_zoom_and_the_way_back(self):
        narrowed = BRANCHES.replace(
            "            yes = ", "            top = torch.ops.aten.select.int(x, 0, 4)\n            yes = "
        )
        seen = self.browse(
            narrowed,
            FOLLOW
            + """seen.marked = [texts("#dims .note"), texts(".node.note .heading")];
            click(".node.input", "x");
            seen.reached = follow("x");
            const zoom = () => parseInt(texts("#zoom-reset")[0]);
            click("#zoom-reset", "");
            canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -120, ctrlKey: true }));
            seen.zooms = [zoom()];
            const where = () => [texts(".selected .heading"), zoom(), boxOf("#picture").y];
            seen.before = where();
            click("#panel button", "top");
            seen.jumped = where();
            await goBack();
            seen.after = where();
            for (let i = 0; i < 9; i++) click("#zoom-in", "");
            click("#fit", "");
            seen.zooms.push(zoom());""",
        )
        self.assertEqual(seen["marked"], [["x.shape[0]"], ["select.int"]])
        self.assertEqual(sorted(seen["reached"]), ["select.int", "x", "x"])
        self.assertEqual(seen["zooms"][0], 113)
        self.assertLessEqual(seen["zooms"][1], 100)
        self.assertEqual((seen["jumped"][0], seen["after"]), (["select.int"], seen["before"]))

    def test_long_and_named_sizes_become_numbers(self):
        source = "\n".join(tangle(12)) + "\n"
        seen = self.browse(
            source,
            """find("result");
            seen.long = texts(".label title").filter((text) => text.length > 60).length;
            fill("n", 1000);
            seen.details = texts("#panel p");""",
        )
        real = self.fxport("shapes", "-", "--dim=n=1000", stdin=source).out
        self.assertIn(re.search(r"^result +(.*)", real, re.M)[1], seen["details"])
        self.assertGreater(seen["long"], 0)
