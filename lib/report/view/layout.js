// Lays out one group in rows. Odd rows hold its children, and even rows the types of the values between
// them; values from outside enter through ports in row 0. Only what is open is ever laid out.

const CHARACTER = 7.3;
const LINE = 16;
const LONGEST_LINE = 56;
const MOST_WEIGHT_LINES = 4;
const MOST_FLOWS = 6; // more from one place are drawn as one
const GAP = { across: 14, down: 20 };
const PADDING = 14;
const HEADER = 26;
const SWEEPS = 8;

const clip = (text) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}\u2026` : text);
const widthOf = (lines) => Math.max(...lines.map((line) => line.length)) * CHARACTER;
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function nodeLines(node) {
  const op = node.op?.replace(/^aten\.|\.default$/g, "");
  const lines = op === undefined ? [node.weight ?? node.name] : [op, node.name];
  for (const { weight, type = "" } of node.weights.slice(0, MOST_WEIGHT_LINES)) {
    lines.push(`${weight.split(".").slice(-2).join(".")} ${type}`);
  }
  if (node.weights.length > MOST_WEIGHT_LINES) lines.push(`and ${node.weights.length - MOST_WEIGHT_LINES} more`);
  if (!node.users.length && node.type && node.type !== "None") lines.push(node.type);
  return [...lines, ...new Set(node.diagnostics.map(({ severity, code }) => `${severity}[${code}]`))];
}

function textVertex(kind, lines, margin) {
  lines = lines.map(clip);
  return { kind, lines, width: widthOf(lines) + 2 * margin, height: lines.length * LINE + margin };
}

function childVertex(item) {
  if (!item.children) return { ...textVertex("node", nodeLines(item), 10), item };
  const size = countOf(item.size, "node");
  const caption = item.caption ? `${item.caption}, ${size}` : size;
  if (!item.open) return { ...textVertex("folded", [`+ ${item.name}`, caption], 14), item };
  const inner = layOut(item);
  const lines = [clip(`\u2212 ${item.name}${item.caption ? ` (${item.caption})` : ""}`)];
  const width = Math.max(inner.width, widthOf(lines)) + 2 * PADDING;
  return { kind: "open", item, inner, lines, width, height: inner.height + HEADER + 2 * PADDING };
}

function bundledFlows(group) {
  const bySource = new Map();
  for (const flow of flowsOf(group)) {
    if (!bySource.has(flow.from)) bySource.set(flow.from, []);
    bySource.get(flow.from).push(flow);
  }
  return [...bySource].flatMap(([from, flows]) => {
    if (flows.length <= MOST_FLOWS * (from ? 1 : 2)) return flows;
    const to = new Set(flows.flatMap((flow) => [...flow.to]));
    return { from, to, leaves: flows.some((flow) => flow.leaves), value: { name: countOf(flows.length, "value") } };
  });
}

// Each child goes right below its last operand, and one without operands right above its first user.
function assignRows(children, flows) {
  const incoming = new Map(children.map((child) => [child, []]));
  for (const flow of flows) for (const child of flow.to) incoming.get(child).push(flow);
  const rows = new Map();
  for (const child of children) {
    rows.set(child, incoming.get(child).reduce((row, { from }) => Math.max(row, (rows.get(from) ?? -1) + 2), 1));
  }
  const lowest = new Map();
  for (const { from, to } of flows) {
    if (!from || incoming.get(from).length) continue;
    for (const user of to) lowest.set(from, Math.min(lowest.get(from) ?? Infinity, rows.get(user) - 2));
  }
  return new Map([...rows, ...lowest]);
}

function buildRows(group) {
  const flows = bundledFlows(group);
  const rowOf = assignRows(group.children, flows);
  const rows = [];
  const edges = [];
  const place = (vertex, row) => {
    while (rows.length <= row) rows.push([]);
    rows[row].push(Object.assign(vertex, { row, above: [], below: [], x: 0 }));
    return vertex;
  };
  const connect = (from, to, value) => {
    from.below.push(to);
    to.above.push(from);
    edges.push({ from, to, isSize: value.type?.startsWith("Sym(") });
    return to;
  };
  const boxes = new Map(group.children.map((child) => [child, place(childVertex(child), rowOf.get(child))]));
  const exitRow = rows.length + 1;

  for (const { value, from, to, leaves } of flows) {
    const port = (lines, row) => place({ ...textVertex("port", lines, 6), item: value.users && value }, row);
    const source = boxes.get(from);
    const text = value.type ?? (value.users ? "" : value.name);
    let last = source
      ? connect(source, place(textVertex(text ? "label" : "bend", [text], 2), source.row + 1), value)
      : port([value.name, ...(value.type ? [value.type] : [])], 0);
    const targets = [...to].map((child) => boxes.get(child)).sort((a, b) => a.row - b.row);
    if (leaves) targets.push(port([value.name], exitRow));
    for (const target of targets) {
      while (last.row + 1 < target.row) {
        last = connect(last, place({ kind: "bend", width: 0, height: 0 }, last.row + 1), value);
      }
      connect(last, target, value);
    }
  }
  return { rows: rows.filter((row) => row.length), edges };
}

// Puts each vertex as near its `wanted` as its neighbours in the row allow, by merging those that collide.
function spread(row) {
  const blocks = [];
  let offset = 0;
  for (const vertex of row) {
    vertex.offset = offset + vertex.width / 2;
    offset += vertex.width + GAP.across;
    const weight = vertex.kind === "bend" ? 1 : 4;
    const block = { count: 1, weight, sum: weight * (vertex.wanted - vertex.offset) };
    while (blocks.length && blocks.at(-1).sum / blocks.at(-1).weight > block.sum / block.weight) {
      const earlier = blocks.pop();
      for (const key of ["count", "weight", "sum"]) block[key] += earlier[key];
    }
    blocks.push(block);
  }
  let next = 0;
  for (const { count, weight, sum } of blocks) {
    for (const vertex of row.slice(next, (next += count))) vertex.x = sum / weight + vertex.offset;
  }
}

function medianX(vertices) {
  const xs = vertices.map((vertex) => vertex.x).sort((a, b) => a - b);
  return (xs[(xs.length - 1) >> 1] + xs[xs.length >> 1]) / 2;
}

function arrange(rows) {
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const downward = sweep % 2 === 0;
    for (const row of downward ? rows : [...rows].reverse()) {
      for (const vertex of row) {
        const neighbours = downward ? vertex.above : vertex.below;
        const solid = neighbours.filter((neighbour) => neighbour.kind !== "bend");
        const guides = solid.length && vertex.kind !== "bend" ? solid : neighbours;
        vertex.wanted = guides.length ? medianX(guides) : vertex.x;
      }
      spread(row.sort((a, b) => a.wanted - b.wanted));
    }
  }
}

function layOut(group) {
  const { rows, edges } = buildRows(group);
  arrange(rows);
  const vertices = rows.flat();
  const left = vertices.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  let width = 0;
  let top = 0;
  for (const row of rows) {
    const bottom = top + row.reduce((most, { height }) => Math.max(most, height), 0);
    for (const vertex of row) {
      Object.assign(vertex, { x: vertex.x - left, top, rowBottom: bottom });
      width = Math.max(width, vertex.x + vertex.width / 2);
    }
    top = bottom + GAP.down;
  }
  return { vertices, edges, width, height: Math.max(top - GAP.down, 0) };
}
