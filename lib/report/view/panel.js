// The side panel: an overview, one node's details, or search results.

const MOST_LISTED = 100;

const panel = document.getElementById("panel");

function addText(tag, text, className = "") {
  return panel.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addLink(node, text, className) {
  itemOfElement.set(addText("button", text, className), node);
}

function addSection(heading, entries, addEntry) {
  if (!entries.length) return;
  addText("h2", heading);
  entries.slice(0, MOST_LISTED).forEach(addEntry);
  if (entries.length > MOST_LISTED) addText("p", `and ${entries.length - MOST_LISTED} more`);
}

function addFact(heading, text) {
  addSection(heading, text ? [text] : [], (line) => addText("p", line));
}

function addNodes(heading, nodes) {
  addSection(heading, nodes, (node) => addLink(node, `${node.weight ?? node.name}  ${node.type ?? ""}`));
}

function addDiagnostic({ severity, code, message, help, about }) {
  const heading = `${severity}[${code}]`;
  if (about) addLink(about, `${heading} at ${about.name}`, severity);
  else addText("p", heading, severity);
  addText("p", help ? `${message}\nhelp: ${help}` : message);
}

function showOverview() {
  panel.replaceChildren();
  addFact("Graph", `${countOf(allNodes.length, "node")}. Click a module to open it, and a node for its details.`);
  addSection("Diagnostics", data.diagnostics, addDiagnostic);
  addSection("Dims", data.dims, ({ name, range }) => addText("p", `${name}: ${range}`));
  addNodes("Inputs", allNodes.filter((node) => node.input === "user_input"));
  addNodes("Outputs", nodesById.get(data.graph.at(-1)?.id)?.operands ?? []);
}

function showNode(node) {
  panel.replaceChildren();
  addFact("Name", node.name);
  addSection("Diagnostics", node.diagnostics, addDiagnostic);
  addFact("Call", node.op && node.op + node.args);
  addFact("Input", node.input && `${node.input} ${node.weight ?? ""}`);
  addFact("Type", node.type);
  addFact("Module", node.module);
  addFact("Source", node.source);
  addNodes("Operands", node.operands);
  addNodes("Users", node.users);
}

// Returns the nodes that have every word, those named exactly so first.
function showMatches(query) {
  const words = query.toLowerCase().split(/\s+/);
  const matches = allNodes.filter((node) => {
    node.words ??= [node.name, node.op, node.type, node.weight, node.module].join(" ").toLowerCase();
    return words.every((word) => node.words.includes(word));
  });
  matches.sort((a, b) => (b.name === query) - (a.name === query));
  panel.replaceChildren();
  addNodes(`${countOf(matches.length, "node")} found`, matches);
  if (!matches.length) addText("h2", "Nothing found");
  return matches;
}
