// The side panel: an overview, the details of one node or module, or search results.

const FIRST_LISTED = 100;
const MORE_LISTED = 2000;

const panel = document.getElementById("panel");

function addText(tag, text, className = "") {
  return panel.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addLink(item, text, className) {
  itemOfElement.set(addText("button", text, className), item);
}

function addEntries(entries, addEntry, count) {
  entries.slice(0, count).forEach((entry) => addEntry(entry));
  const rest = entries.slice(count);
  if (!rest.length) return;
  const all = rest.length <= MORE_LISTED;
  const more = addText("button", all ? `Show the other ${rest.length}` : `Show ${MORE_LISTED} more of ${rest.length}`);
  more.addEventListener("click", () => {
    const after = [];
    while (more.nextSibling) after.push(panel.removeChild(more.nextSibling));
    more.remove();
    addEntries(rest, addEntry, MORE_LISTED);
    after.forEach((element) => panel.append(element));
  });
}

function addSection(heading, entries, addEntry) {
  if (!entries.length) return;
  addText("h2", heading);
  addEntries(entries, addEntry, FIRST_LISTED);
}

function addFacts(heading, ...lines) {
  addSection(heading, lines.filter(Boolean), (line) => addText("p", line));
}

const classesOf = (item) => [...(item.wrappers ?? []), item].map((group) => group.caption).filter(Boolean);

function addItems(heading, items) {
  const describe = (item) => (item.children ? classesOf(item).at(-1) ?? "" : typeText(item.type));
  addSection(heading, items, (item) => addLink(item, `${item.weight ?? item.name}  ${describe(item)}`));
}

function addDiagnostic({ severity, code, message, help, about }) {
  const heading = `${severity}[${code}]`;
  if (about) addLink(about, `${heading} at ${about.name}`, severity);
  else addText("p", heading, severity);
  addText("p", help ? `${message}\nhelp: ${help}` : message);
}

function costHeading() {
  const open = data.dims.filter((dim) => dim.example !== undefined && !sizes.typed.has(dim.name));
  const named = open.slice(0, 4).map((dim) => `${dim.at ?? dim.name} = ${dim.example}`);
  return open.length ? `Cost, at ${named.join(", ")}${open.length > named.length ? ", \u2026" : ""}` : "Cost";
}

function addCost(item) {
  const [flops, bytes] = [flopsOf(item), weightBytesOf(item)];
  const share = shareOf(item);
  addFacts(costHeading(), flops !== 0 && `${flopsText(flops)}${share ? `, ${shareText(share)}` : ""}`, bytes && `weights: ${bytesText(bytes)}`);
}

function addWholeCost({ flops, weight_bytes, input_bytes, peak_bytes, uncounted }) {
  addFacts(
    costHeading(),
    flopsText(amountOf(flops)),
    uncounted.length && `not counted: ${uncounted.join(", ")}`,
    `weights: ${bytesText(amountOf(weight_bytes))}`,
    `inputs: ${bytesText(amountOf(input_bytes))}`,
    `peak of results: ${bytesText(Math.max(...peak_bytes.map(amountOf)))}`,
  );
}

function showOverview() {
  panel.replaceChildren();
  addFacts("Graph", `${countOf(allNodes.length, "node")}. Click a module to open it, and a node to trace its values.`);
  addSection("Diagnostics", data.diagnostics, addDiagnostic);
  if (data.cost) addWholeCost(data.cost);
  addSection("Dims", data.dims, ({ name, at, range, severity }) => addText("p", `${at ? `${at} (${name})` : name}: ${range}`, severity));
  addItems("Inputs", allNodes.filter((node) => node.input === "user_input"));
  addItems("Outputs", nodesById.get(data.graph.at(-1)?.id)?.operands ?? []);
  addItems("Weights that no call uses", allNodes.filter((node) => isFolded(node) && !hostsOf(node).length));
  addSection("Named sizes", data.sizes, ([name, value]) => addText("p", `${name} = ${value}`));
}

function showNode(node) {
  addSection("Diagnostics", node.diagnostics, addDiagnostic);
  addFacts("Call", node.op && node.op + node.args);
  addFacts("Input", node.input && `${node.input} ${node.weight ?? ""}`);
  addFacts("Type", ...new Set([typeText(node.type), node.type]));
  addFacts("Module", node.module, classesOf(node).at(-1));
  addFacts("Source", node.source);
  addCost(node);
  addItems("Tied to", node.ties.filter((tied) => tied !== node));
  addItems("Operands", node.operands);
  addItems("Users", isFolded(node) ? hostsOf(node) : [...new Set([...node.sinks, ...node.users])]);
}

function showGroup(group) {
  addFacts("Class", classesOf(group).at(-1));
  addFacts("Size", countOf(group.size, "node"));
  addCost(group);
  addItems("Takes", flowsOf(group).filter((flow) => !flow.from).map((flow) => flow.value));
  addItems("Gives", flowsOf(group).filter((flow) => flow.leaves).map((flow) => flow.value));
}

function showItem(item) {
  panel.replaceChildren();
  addFacts("Name", item.name);
  (item.children ? showGroup : showNode)(item);
}

// The modules and nodes that have every word, those named exactly so first.
function findMatches(query) {
  const words = query.toLowerCase().split(/\s+/);
  const modules = allGroups.filter((group) => group.parent && group.first === undefined);
  const matches = [...modules, ...allNodes].filter((item) => {
    const wrappers = (item.wrappers ?? []).map((group) => group.name);
    const texts = [item.name, item.op, item.type, typeText(item.type), item.weight, item.module, ...wrappers, ...classesOf(item)];
    const all = texts.join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  });
  const isExact = (item) => item.name === query || item.weight === query || classesOf(item).includes(query);
  return [...matches.filter(isExact), ...matches.filter((item) => !isExact(item))];
}

function showMatches(matches) {
  panel.replaceChildren();
  addItems(`${matches.length} found`, matches);
  if (!matches.length) addText("h2", "Nothing found");
}
