// Lays out one group in rows. Odd rows hold its children, and even rows the types of the values between
// them. Values from outside enter in row 0 and leave in the last, at ports that the lines of the group around
// it are led to. Only what is open is ever laid out.

const CHARACTER = 7.3;
const LINE = 16;
const LONGEST_LINE = 56;
const MOST_WEIGHT_LINES = 4;
const MOST_FLOWS = 16; // more from one place are drawn as one
const GAP = { across: 14, down: 20 };
const PADDING = 14;
const LABEL_MARGIN = 4;
const HEADER = 26;
const SWEEPS = 8;

const clip = (text) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}\u2026` : text);
const widthOf = (lines) => Math.max(...lines.map((line) => line.length)) * CHARACTER;
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function nodeLines(node, share) {
  const op = node.op?.replace(/^aten\.|\.default$/g, "");
  const lines = op === undefined ? [node.name] : [op, node.name];
  for (const { weight, type } of node.weights.slice(0, MOST_WEIGHT_LINES)) {
    lines.push(`${weight.split(".").slice(-2).join(".")} ${typeText(type)}`);
  }
  if (node.weights.length > MOST_WEIGHT_LINES) lines.push(`and ${node.weights.length - MOST_WEIGHT_LINES} more`);
  if (!node.sinks.length && node.type && node.type !== "None") lines.push(typeText(node.type));
  if (share) lines.push(shareText(share));
  return [...lines, ...new Set(node.diagnostics.map(({ severity, code }) => `${severity}[${code}]`))];
}

function textVertex(kind, whole, margin) {
  const lines = whole.map(clip);
  return { kind, whole, lines, width: widthOf(lines) + 2 * margin, height: lines.length * LINE + margin };
}

// The line passes to the left of the text.
function labelVertex(lines, item) {
  if (!lines.length) return { kind: "bend", width: 0, height: 0 };
  const label = textVertex("label", lines, LABEL_MARGIN);
  return { ...label, item, shift: -label.width / 2 };
}

function childVertex(item) {
  const share = shareOf(item);
  if (!item.children) return { ...textVertex("node", nodeLines(item, share), 10), item, share };
  const shares = share ? [shareText(share)] : [];
  if (!item.open) {
    const caption = [item.caption, countOf(item.size, "node")].filter(Boolean).join(", ");
    return { ...textVertex("folded", [`+ ${item.name}`, caption, ...shares], 14), item, share };
  }
  const inner = layOut(item);
  const heading = `\u2212 ${item.name}${item.caption ? ` (${item.caption})` : ""}`;
  const [whole, lines] = [heading, clip(heading)].map((text) => [[text, ...shares].join("  ")]);
  const width = Math.max(inner.width, widthOf(lines)) + 2 * PADDING;
  return { kind: "open", item, share, inner, whole, lines, width, height: inner.height + HEADER + 2 * PADDING };
}

function bundledFlows(group) {
  const bySource = new Map();
  for (const flow of flowsOf(group)) {
    if (!bySource.has(flow.from)) bySource.set(flow.from, []);
    bySource.get(flow.from).push(flow);
  }
  return [...bySource].flatMap(([from, flows]) => {
    if (flows.length <= MOST_FLOWS * (from ? 1 : 2)) return flows.map((flow) => ({ ...flow, values: [flow.value] }));
    const to = new Set(flows.flatMap((flow) => [...flow.to]));
    return { from, to, leaves: flows.some((flow) => flow.leaves), values: flows.map((flow) => flow.value) };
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

// Where the values meet the vertex, measured from its middle. An open group has a port for each.
function shiftsAt(vertex, side, values) {
  if (!vertex.inner) return [vertex.shift ?? 0];
  const ports = new Set(values.map((value) => vertex.inner[side].get(value)).filter(Boolean));
  return [...ports].map((port) => port.x + (port.shift ?? 0) - vertex.inner.width / 2);
}

function buildRows(group) {
  const flows = bundledFlows(group);
  const rowOf = assignRows(group.children, flows);
  const made = { rows: [], edges: [], entries: new Map(), exits: new Map() };
  const place = (vertex, row) => {
    while (made.rows.length <= row) made.rows.push([]);
    made.rows[row].push(Object.assign(vertex, { row, above: [], below: [], x: 0 }));
    return vertex;
  };
  const connect = (from, to, values) => {
    for (const fromShift of shiftsAt(from, "exits", values)) {
      for (const toShift of shiftsAt(to, "entries", values)) {
        from.below.push({ other: to, distance: toShift - fromShift });
        to.above.push({ other: from, distance: fromShift - toShift });
        made.edges.push({ from, to, fromShift, toShift, values });
      }
    }
    return to;
  };
  const boxes = new Map(group.children.map((child) => [child, place(childVertex(child), rowOf.get(child))]));
  const exitRow = made.rows.length + 1;

  for (const { value, values, from, to, leaves } of flows) {
    const source = boxes.get(from);
    const texts = value ? [source ? "" : value.name, typeText(value.type)] : [countOf(values.length, "value")];
    // What leaves an open group has been labelled within it.
    let last = place(labelVertex(source?.inner ? [] : texts.filter(Boolean), value), source ? source.row + 1 : 0);
    if (source) connect(source, last, values);
    const targets = [...to].map((child) => boxes.get(child)).sort((a, b) => a.row - b.row);
    if (leaves) targets.push(place(labelVertex([]), exitRow));
    for (const each of values) {
      if (!source) made.entries.set(each, last);
      if (leaves) made.exits.set(each, targets.at(-1));
    }
    for (const target of targets) {
      while (last.row + 1 < target.row) last = connect(last, place(labelVertex([]), last.row + 1), values);
      connect(last, target, values);
    }
  }
  return { ...made, rows: made.rows.filter((row) => row.length) };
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

function medianX(links) {
  const xs = links.map(({ other, distance }) => other.x + distance).sort((a, b) => a - b);
  return (xs[(xs.length - 1) >> 1] + xs[xs.length >> 1]) / 2;
}

function arrange(rows) {
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const downward = sweep % 2 === 0;
    for (const row of downward ? rows : [...rows].reverse()) {
      for (const vertex of row) {
        const neighbours = downward ? vertex.above : vertex.below;
        const solid = neighbours.filter(({ other }) => other.kind !== "bend");
        const guides = solid.length && vertex.kind !== "bend" ? solid : neighbours;
        vertex.wanted = guides.length ? medianX(guides) : vertex.x;
      }
      spread(row.sort((a, b) => a.wanted - b.wanted));
    }
  }
}

function layOut(group) {
  const { rows, edges, entries, exits } = buildRows(group);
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
  return { vertices, edges, entries, exits, width, height: Math.max(top - GAP.down, 0) };
}
