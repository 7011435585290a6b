// Draws a layout as SVG. Text from the model only ever goes into textContent.

const EDGES_PER_PATH = 64;

const picture = document.getElementById("picture");
const itemOfElement = new WeakMap();
const elementOfItem = new Map();

function addShape(parent, tag, attributes) {
  const element = document.createElementNS(picture.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function traceEdge(paths, { from, to, isSize }) {
  const arrives = to.kind !== "bend" && to.kind !== "label";
  const reach = Math.max(to.width / 2 - 12, 0) * (to.above.length > 1);
  const endX = Math.min(Math.max(from.x, to.x - reach), to.x + reach);
  const middle = (from.rowBottom + to.top) / 2;
  const start = `M${from.x} ${from.top + (from.kind === "bend" ? 0 : from.height)}V${from.rowBottom}`;
  const curve = `C${from.x} ${middle} ${endX} ${middle - 4} ${endX} ${to.top - (arrives ? 5 : 0)}`;
  paths[isSize ? "edge size" : "edge"] += start + curve;
  if (arrives) paths.arrow += `M${endX} ${to.top}l-3 -6h6z`;
}

// Many edges share a path, because a browser's cost goes by the number of elements.
function drawEdges(parent, edges) {
  for (let first = 0; first < edges.length; first += EDGES_PER_PATH) {
    const paths = { edge: "", "edge size": "", arrow: "" };
    for (const edge of edges.slice(first, first + EDGES_PER_PATH)) traceEdge(paths, edge);
    for (const [kind, d] of Object.entries(paths)) if (d) addShape(parent, "path", { class: kind, d });
  }
}

function drawBox(parent, vertex, classes, height) {
  const { kind, lines, item, width } = vertex;
  const box = addShape(parent, "g", { class: classes.filter(Boolean).join(" ") });
  addShape(box, "rect", { x: vertex.x - width / 2, y: vertex.top, width, height, rx: kind === "port" ? 10 : 5 });
  const firstLine = vertex.top + (height - lines.length * LINE) / 2 + LINE - 4;
  lines.forEach((line, i) => {
    const heading = i === 0 && kind !== "label" && kind !== "port";
    const attributes = { x: vertex.x, y: firstLine + i * LINE, class: heading ? "heading" : "" };
    addShape(box, "text", attributes).textContent = line;
  });
  if (!item) return;
  itemOfElement.set(box, item);
  box.setAttribute("tabindex", 0);
  box.setAttribute("role", "button");
  if (kind !== "port") elementOfItem.set(item, box);
}

function drawVertex(parent, vertex) {
  const { kind, item, inner, x, top, width, height } = vertex;
  if (kind === "label" || kind === "port") drawBox(parent, vertex, [kind], height);
  if (kind === "node") drawBox(parent, vertex, [kind, item.op === undefined && "input", item.severity], height);
  if (kind === "folded") drawBox(parent, vertex, ["handle", kind, item.severity], height);
  if (kind !== "open") return;
  addShape(parent, "rect", { class: "frame", x: x - width / 2, y: top, width, height, rx: 5 });
  drawBox(parent, vertex, ["handle", kind], HEADER);
  drawLayout(parent, inner, x - inner.width / 2, top + HEADER + PADDING);
}

function drawLayout(parent, { vertices, edges }, left, top) {
  const layer = addShape(parent, "g", { transform: `translate(${left} ${top})` });
  drawEdges(layer, edges);
  for (const vertex of vertices) drawVertex(layer, vertex);
}

function drawPicture(root) {
  const layout = layOut(root);
  picture.replaceChildren();
  elementOfItem.clear();
  picture.setAttribute("viewBox", `0 0 ${layout.width + 4 * PADDING} ${layout.height + 4 * PADDING}`);
  drawLayout(picture, layout, 2 * PADDING, 2 * PADDING);
}
