// Draws a layout as SVG. Text from the model only ever goes into textContent.

const EDGES_PER_PATH = 64;
const SHARE_BAR = 3;

const picture = document.getElementById("picture");
const itemOfElement = new WeakMap();
const elementOfItem = new Map();
const drawn = { lines: [], traced: undefined };

function addShape(parent, tag, attributes) {
  const element = document.createElementNS(picture.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

const rounded = (number) => Math.round(number * 10) / 10;
const isBox = (vertex) => vertex.kind === "node" || vertex.kind === "folded";

// It starts where the line before it ends: within an open group, or at the top of a label or a bend.
function lineOf({ from, to, fromShift, toShift, values }, left, top) {
  const reach = isBox(to) && to.above.length > 1 ? Math.max(to.width / 2 - 12, 0) : 0;
  const x1 = rounded(left + from.x + fromShift);
  const x2 = rounded(Math.min(Math.max(x1, left + to.x + toShift - reach), left + to.x + toShift + reach));
  const y1 = top + from.top + (from.inner ? from.height - PADDING : isBox(from) ? from.height : 0);
  const y2 = top + to.top;
  const middle = (top + from.rowBottom + y2) / 2;
  const curve = `M${x1} ${y1}V${top + from.rowBottom}C${x1} ${middle} ${x2} ${middle - 4} ${x2} ${y2}`;
  return {
    values,
    path: to.inner ? `${curve}V${y2 + HEADER + PADDING}` : curve,
    arrow: isBox(to) ? `M${x2} ${y2}l-3 -6h6z` : "",
  };
}

// Many edges share a path, because a browser's cost goes by the number of elements.
function drawLines(parent) {
  for (let first = 0; first < drawn.lines.length; first += EDGES_PER_PATH) {
    const paths = { edge: "", "edge size": "", arrow: "" };
    for (const { values, path, arrow } of drawn.lines.slice(first, first + EDGES_PER_PATH)) {
      paths[values[0].type?.startsWith("Sym(") ? "edge size" : "edge"] += path;
      paths.arrow += arrow;
    }
    for (const [kind, d] of Object.entries(paths)) if (d) addShape(parent, "path", { class: kind, d });
  }
  drawn.traced = addShape(parent, "path", { class: "traced" });
}

function traceValues(values) {
  const lines = drawn.lines.filter((line) => line.values.some((value) => values.has(value)));
  drawn.traced.setAttribute("d", lines.map((line) => line.path).join(""));
}

function drawBox(parent, vertex, classes, x, y) {
  const { kind, lines, whole, item, width, share } = vertex;
  const height = kind === "open" ? HEADER : vertex.height;
  const box = addShape(parent, "g", { class: classes.filter(Boolean).join(" ") });
  addShape(box, "rect", { x, y, width, height, rx: 5 });
  if (share) addShape(box, "path", { class: "share", d: `M${x} ${y + height}v-${SHARE_BAR}h${width * share}v${SHARE_BAR}z` });
  const textX = x + (kind === "label" ? LABEL_MARGIN : kind === "open" ? PADDING : width / 2);
  const firstLine = y + (height - lines.length * LINE) / 2 + LINE - 4;
  lines.forEach((line, i) => {
    const attributes = { x: textX, y: firstLine + i * LINE, class: i === 0 && kind !== "label" ? "heading" : "" };
    addShape(box, "text", attributes).textContent = line;
  });
  if (lines.some((line, i) => line !== whole[i])) addShape(box, "title", {}).textContent = whole.join("\n");
  if (!item) return;
  itemOfElement.set(box, item);
  box.setAttribute("role", "button");
  if (kind === "label") return;
  box.setAttribute("tabindex", 0);
  elementOfItem.set(item, box);
}

function drawLayout(parent, { vertices, edges }, left, top) {
  for (const edge of edges) drawn.lines.push(lineOf(edge, left, top));
  for (const vertex of vertices) {
    const { kind, item, inner, width, height } = vertex;
    const [x, y] = [left + vertex.x - width / 2, top + vertex.top];
    if (kind === "label") drawBox(parent, vertex, [kind], x, y);
    if (kind === "node") drawBox(parent, vertex, [kind, item.op === undefined && "input", item.severity], x, y);
    if (kind === "folded") drawBox(parent, vertex, ["handle", kind, item.severity], x, y);
    if (kind !== "open") continue;
    addShape(parent, "rect", { class: "frame", x, y, width, height, rx: 5 });
    drawBox(parent, vertex, ["handle", kind], x, y);
    drawLayout(parent, inner, left + vertex.x - inner.width / 2, y + HEADER + PADDING);
  }
}

const extentOf = (layout) => ({ width: layout.width + 4 * PADDING, height: layout.height + 4 * PADDING });

function drawPicture(root) {
  const layout = layOut(root);
  const { width, height } = extentOf(layout);
  picture.replaceChildren();
  elementOfItem.clear();
  drawn.lines = [];
  picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
  drawLayout(picture, layout, 2 * PADDING, 2 * PADDING);
  drawLines(picture);
}
