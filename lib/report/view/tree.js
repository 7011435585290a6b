// Turns the page's data into a tree of groups and nodes. A group is a run of consecutive nodes, so the
// groups of one level never form a cycle, and a module that is called twice appears twice.

const MOST_CHILDREN = 150; // a group with more is cut into parts
const PART_SIZE = 50;
const DEEPEST_MODULE = 24;

const nodesById = new Map();
const allNodes = [];
const allGroups = [];

function newGroup(name, caption) {
  const group = { name, caption, children: [], open: false };
  allGroups.push(group);
  return group;
}

// `operands` and `users` are as the graph has them. `sources` and `sinks` are the ends of the lines that are drawn,
// which lead through a subgraph and not past it.
function readNode(entry) {
  const node = { name: entry.name, args: entry.args, users: [], sinks: [], weights: [], diagnostics: [] };
  for (const key of ["op", "type", "input", "weight", "modules", "source", "flops", "bytes"]) {
    node[key] = data.texts[entry[key]];
  }
  // PyTorch's stand-in on the nodes that its own passes add.
  if (node.modules?.startsWith("_empty_nn_module_stack")) node.modules = undefined;
  node.operands = [...new Set(entry.operands.map((id) => nodesById.get(id)))].filter(Boolean);
  node.sources = node.operands;
  for (const operand of node.operands) operand.users.push(node);
  node.ties = nodesById.get(entry.tie)?.ties ?? [];
  node.ties.push(node);
  nodesById.set(entry.id, node);
  allNodes.push(node);
  return node;
}

function passOperands(call, passes) {
  const passed = new Set();
  for (const [input, operand] of passes.map((pair) => pair.map((id) => nodesById.get(id)))) {
    if (!input || !operand) continue;
    input.operands = input.sources = [operand];
    passed.add(operand);
  }
  call.sources = call.operands.filter((operand) => !passed.has(operand));
}

function joinSources() {
  for (const node of allNodes) {
    for (const source of node.sources) {
      source.sinks.push(node);
      if (isFolded(source)) node.weights.push(source);
    }
  }
}

// A weight is drawn inside the nodes that use it.
const isFolded = (node) => node.weight !== undefined;
const ownerOf = (weight) => weight.weight.split(".").slice(0, -1).join(".");

// The boxes that show the node. Those of a weight's own module come first, whichever of its tied names they use.
function hostsOf(node) {
  if (!isFolded(node)) return [node];
  const hosts = [...new Set([node, ...node.ties].flatMap((tied) => tied.sinks))];
  const isOwn = (host) => host.module === ownerOf(node);
  return [...hosts.filter(isOwn), ...hosts.filter((host) => !isOwn(host))];
}

const splitPath = (path) => path.split(".").filter(Boolean).slice(0, DEEPEST_MODULE);

function commonPrefix(a, b) {
  const differs = a.findIndex((part, i) => part !== b[i]);
  return differs < 0 ? a : a.slice(0, differs);
}

// PyTorch writes "key,path,class" for each module, outermost first, with ";" between them.
function recordedPath(node, classes) {
  let path = [];
  for (const entry of node.modules.split(";")) {
    const [, name = "", type = ""] = entry.split(",");
    path = splitPath(name);
    classes.set(path.join("."), type.split(".").pop());
  }
  return path;
}

// Text records no modules, but a weight's name says where its user is. A node without a path lies in
// whatever holds both the known node before it and the one after.
function modulePaths(members, classes) {
  const recorded = members.some((member) => member.modules !== undefined);
  const paths = members.map((member) => {
    if (member.modules !== undefined) return recordedPath(member, classes);
    if (!member.children && member.op === undefined) return [];
    const own = !recorded && member.sources?.find((source) => isFolded(source) && source.users.length === 1);
    return own ? splitPath(ownerOf(own)) : undefined;
  });
  const following = [];
  for (let i = paths.length - 1; i >= 0; i--) following[i] = paths[i] ?? following[i + 1] ?? [];
  let previous = [];
  return paths.map((path, i) => (path ? (previous = path) : commonPrefix(previous, following[i])));
}

function fillGroup(top, members) {
  const classes = new Map();
  const paths = modulePaths(members, classes);
  const open = [top];
  members.forEach((member, i) => {
    const path = paths[i];
    open.length = 1 + commonPrefix(paths[i - 1] ?? [], path).length;
    while (open.length <= path.length) {
      const name = path.slice(0, open.length).join(".");
      const group = newGroup(name, classes.get(name));
      open.at(-1).children.push(group);
      open.push(group);
    }
    open.at(-1).children.push(member);
    member.module = path.join(".");
  });
}

// A subgraph stands right before the first call that runs it, and so after all that it is handed.
function readGraph(entries, group) {
  const waiting = new Map();
  const members = [];
  for (const entry of entries) {
    if (entry.graph) {
      waiting.set(entry.id, readGraph(entry.graph, newGroup(entry.name, "subgraph")));
      nodesById.set(entry.id, nodesById.get(entry.graph.at(-1)?.id));
      continue;
    }
    const node = readNode(entry);
    const called = entry.operands.filter((id) => waiting.has(id));
    for (const id of new Set(called)) {
      members.push(Object.assign(waiting.get(id), { modules: node.modules }));
      waiting.delete(id);
    }
    if (called.length) passOperands(node, (entry.passes ?? []).filter(([, , graph]) => called.includes(graph)));
    if (!isFolded(node)) members.push(node);
  }
  fillGroup(group, [...members, ...waiting.values()]);
  return group;
}

function cutIntoParts(children) {
  const parts = [];
  for (let start = 0; start < children.length; start += PART_SIZE) {
    const slice = children.slice(start, start + PART_SIZE);
    const part = newGroup(`${slice[0].first ?? slice[0].name} \u2026 ${slice.at(-1).last ?? slice.at(-1).name}`);
    Object.assign(part, { children: slice, first: slice[0].first ?? slice[0].name });
    part.last = slice.at(-1).last ?? slice.at(-1).name;
    parts.push(part);
  }
  return parts;
}

// Drops groups of one, bounds the size of the others, and sets parents and counts.
function settle(group) {
  group.children = group.children.map((child) => {
    while (child.children?.length === 1) {
      const [only] = child.children;
      only.wrappers = [...(child.wrappers ?? []), child];
      child = only;
    }
    return child;
  });
  while (group.children.length > MOST_CHILDREN) group.children = cutIntoParts(group.children);
  group.size = 0;
  for (const child of group.children) {
    child.parent = group;
    group.size += child.children ? settle(child).size : 1;
  }
  return group;
}

const SEVERITIES = ["note", "warning", "error"];
const graver = (a, b) => (SEVERITIES.indexOf(a) > SEVERITIES.indexOf(b) ? a : b);

// Each is marked on the dims that it names, and on its node or else on the inputs where those dims stand.
function markDiagnostics() {
  const dims = new Map(data.dims.flatMap((dim) => [[dim.name, dim], [dim.at, dim]]));
  for (const diagnostic of data.diagnostics) {
    const words = diagnostic.message.match(/[\p{L}_][\p{L}\p{N}_]*(?:\.\w+|\[[^\]]*\])*/gu) ?? [];
    const named = words.map((word) => dims.get(word)).filter(Boolean);
    for (const dim of named) dim.severity = graver(dim.severity, diagnostic.severity);
    const ids = nodesById.has(diagnostic.node) ? [diagnostic.node] : named.map((dim) => dim.input);
    const marked = new Set(ids.map((id) => nodesById.get(id)));
    marked.delete(undefined);
    [diagnostic.about] = marked;
    for (const node of marked) {
      node.diagnostics.push(diagnostic);
      for (let [item] = hostsOf(node); item; item = item.parent) item.severity = graver(item.severity, diagnostic.severity);
    }
  }
}

function forEachLeaf(item, visit) {
  if (!item.children) return visit(item);
  for (const child of item.children) forEachLeaf(child, visit);
}

// The child of `group` that holds the node; undefined if it lies outside.
function childHolding(group, node) {
  let item = node;
  while (item && item.parent !== group) item = item.parent;
  return item;
}

// Each value that passes between a group's children, or across its border: {value, from, to, leaves}.
function flowsOf(group) {
  if (group.flows) return group.flows;
  const flows = new Map();
  const flowOf = (value, from) => {
    if (!flows.has(value)) flows.set(value, { value, from, to: new Set(), leaves: false });
    return flows.get(value);
  };
  for (const child of group.children) {
    forEachLeaf(child, (node) => {
      for (const value of node.sources) {
        const from = childHolding(group, value);
        if (from !== child && !isFolded(value)) flowOf(value, from).to.add(child);
      }
      if (node.sinks.some((sink) => !childHolding(group, sink))) flowOf(node, child).leaves = true;
    });
  }
  return (group.flows = [...flows.values()]);
}

function flopsOf(item) {
  let flops = 0;
  forEachLeaf(item, (node) => (flops += amountOf(node.flops)));
  return flops;
}

function weightBytesOf(item) {
  const weights = new Set();
  forEachLeaf(item, (node) => node.weights.forEach((weight) => weights.add(weight.ties[0])));
  return [...weights].reduce((sum, weight) => sum + amountOf(weight.bytes), 0);
}

// Of all operations; 0 where there are none, or only a run can tell.
const shareOf = (item) => (data.cost && flopsOf(item) / amountOf(data.cost.flops)) || 0;
const shareText = (share) => `${share < 0.001 ? "<0.1" : (100 * share).toFixed(share < 0.1 ? 1 : 0)}% of flops`;
