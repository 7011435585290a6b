// Turns the page's data into a tree of groups and nodes. A group is a run of consecutive nodes, so the
// groups of one level never form a cycle, and a module that is called twice appears twice.

const MOST_CHILDREN = 150; // a group with more is cut into parts
const PART_SIZE = 50;
const DEEPEST_MODULE = 24;

const data = JSON.parse(document.getElementById("data").textContent);
const nodesById = new Map();
const allNodes = [];
const allGroups = [];

function newGroup(name, caption) {
  const group = { name, caption, children: [], open: false };
  allGroups.push(group);
  return group;
}

function readNode(entry) {
  const node = { name: entry.name, args: entry.args, users: [], weights: [], diagnostics: [] };
  for (const key of ["op", "type", "input", "weight", "modules", "source"]) node[key] = data.texts[entry[key]];
  // PyTorch's stand-in on the nodes that its own passes add.
  if (node.modules?.startsWith("_empty_nn_module_stack")) node.modules = undefined;
  node.operands = [...new Set(entry.operands.map((id) => nodesById.get(id)))].filter(Boolean);
  for (const operand of node.operands) {
    operand.users.push(node);
    if (operand.weight !== undefined) node.weights.push(operand);
  }
  nodesById.set(entry.id, node);
  allNodes.push(node);
  return node;
}

// A weight is drawn inside the nodes that use it.
const isFolded = (node) => node.weight !== undefined && node.users.length > 0;
const hostOf = (node) => (isFolded(node) ? node.users[0] : node);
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
    const own = !recorded && member.weights?.find((weight) => weight.users.length === 1);
    return own ? splitPath(own.weight).slice(0, -1) : undefined;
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

function readGraph(entries, group) {
  const members = entries.map((entry) => {
    if (!entry.graph) return readNode(entry);
    const subgraph = readGraph(entry.graph, newGroup(entry.name, "subgraph"));
    nodesById.set(entry.id, nodesById.get(entry.graph.at(-1)?.id));
    return subgraph;
  });
  fillGroup(group, members.filter((member) => member.children || !isFolded(member)));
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
    while (child.children?.length === 1) child = child.children[0];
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

function markDiagnostics() {
  for (const diagnostic of data.diagnostics) {
    diagnostic.about = nodesById.get(diagnostic.node);
    if (!diagnostic.about) continue;
    diagnostic.about.diagnostics.push(diagnostic);
    for (let item = hostOf(diagnostic.about); item; item = item.parent) {
      if (item.severity !== "error") item.severity = diagnostic.severity;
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
      for (const value of node.operands) {
        const from = childHolding(group, value);
        if (from !== child && !isFolded(value)) flowOf(value, from).to.add(child);
      }
      if (node.users.some((user) => !childHolding(group, user))) flowOf(node, child).leaves = true;
    });
  }
  return (group.flows = [...flows.values()]);
}
