// What is open and selected, and the events that change it.

const FIRST_SHOWN = 48; // groups start open while no more than this many boxes show, and they can be read
const READABLE_ZOOM = 0.6;
const LEAST_FIRST_ZOOM = 0.3;
const MOST_DIM_BOXES = 200;

const element = (id) => document.getElementById(id);
const search = element("search");
const root = readGraph(data.graph, newGroup(""));
// `shown` is the box of what is `selected`: itself, or for a weight one of its users.
const state = { selected: undefined, shown: undefined, matches: [], match: -1 };
const visits = { views: [], at: 0 };

// A wrapper around most of the model says nothing while it is folded.
function openWrappers() {
  const holdsMost = (item) => item.children && item.size * 2 > root.size;
  const isReadable = () => zoomToFit(extentOf(layOut(root))) >= LEAST_FIRST_ZOOM;
  for (let group = root; group; group = group.children.find(holdsMost)) {
    group.open = true;
    if (group.parent && group.parent !== root && !isReadable()) return void (group.open = false);
  }
}

function openLevels() {
  let shown = root.children.length;
  for (let level = root.children; level.length; level = level.flatMap((group) => group.children)) {
    level = level.filter((item) => item.children);
    shown += level.reduce((sum, group) => sum + group.children.length, 0);
    if (shown > FIRST_SHOWN) return;
    const opened = level.filter((group) => !group.open);
    for (const group of opened) group.open = true;
    if (zoomToFit(extentOf(layOut(root))) < READABLE_ZOOM) return opened.forEach((group) => (group.open = false));
  }
}

function fit(least = 0) {
  setZoom(Math.max(zoomToFit(picture.viewBox.baseVal), least));
  const first = picture.querySelector("[tabindex]");
  if (first) centerOn(first);
  canvas.scrollTop = 0;
}

function markSelected() {
  const item = state.selected;
  for (const marked of picture.querySelectorAll(".selected")) marked.classList.remove("selected");
  for (const host of item ? hostsOf(item) : []) elementOfItem.get(host)?.classList.add("selected");
  traceValues(new Set(item?.sources ? [item, ...item.sources] : []));
}

function showPanel() {
  if (state.selected) showItem(state.selected);
  else if (search.value.trim()) showMatches(state.matches);
  else showOverview();
}

function redraw() {
  drawPicture(root);
  setZoom(camera.zoom);
  markSelected();
}

// Keeps the item's box where it is in the window.
function redrawAround(item) {
  const middleOf = () => {
    const box = elementOfItem.get(item)?.getBoundingClientRect() ?? new DOMRect();
    return { x: box.x + Math.min(box.width, canvas.clientWidth) / 2, y: box.y };
  };
  const before = middleOf();
  redraw();
  canvas.scrollBy(middleOf().x - before.x, middleOf().y - before.y);
}

function select(item, shown = item) {
  Object.assign(state, { selected: item, shown });
  markSelected();
  showPanel();
}

function toggle(group) {
  group.open = !group.open;
  if (group.open) camera.zoom = Math.max(camera.zoom, READABLE_ZOOM);
  redrawAround(group);
  reveal(elementOfItem.get(group));
  select(group);
  elementOfItem.get(group).focus({ preventScroll: true });
}

const currentView = () => ({
  ...state, open: new Set(allGroups.filter((group) => group.open)), query: search.value,
  zoom: camera.zoom, left: canvas.scrollLeft, top: canvas.scrollTop,
});

// Jumps go into the browser's history, so that its own Back works too.
function rememberView() {
  visits.views.splice(visits.at, Infinity, currentView());
  history.pushState(++visits.at, "");
  element("back").disabled = false;
}

function returnTo(visit) {
  if (!visits.views[visit]) return;
  visits.views[visits.at] = currentView();
  visits.at = visit;
  const { open, query, zoom, left, top, ...rest } = visits.views[visit];
  for (const group of allGroups) group.open = open.has(group);
  Object.assign(state, rest);
  search.value = query;
  camera.zoom = zoom;
  redraw();
  canvas.scrollTo(left, top);
  showPanel();
  showCount();
  element("back").disabled = !visit;
}

// A weight of the box that is in view stays in that box.
function jumpTo(item) {
  const hosts = hostsOf(item);
  const shown = state.selected?.operands?.includes(item) && hosts.includes(state.shown) ? state.shown : hosts[0];
  for (let group = shown?.parent; group; group = group.parent) group.open = true;
  if (shown && !elementOfItem.has(shown)) redraw();
  select(item, shown);
  if (!shown) return;
  if (camera.zoom < READABLE_ZOOM) setZoom(1);
  centerOn(elementOfItem.get(shown));
}

function activate(target) {
  const chosen = target.closest("g[role], button");
  const item = itemOfElement.get(chosen);
  if (!item) return false;
  if (panel.contains(chosen)) {
    rememberView();
    if (!state.selected) state.match = state.matches.indexOf(item);
    jumpTo(item);
    showCount();
  } else if (item.children) {
    toggle(item);
  } else {
    select(item);
  }
  return true;
}

function showCount() {
  const { matches, match } = state;
  element("found").textContent = !search.value.trim() ? "" : match < 0 ? `${matches.length} found` : `${match + 1} of ${matches.length}`;
}

function runSearch() {
  const query = search.value.trim();
  Object.assign(state, { matches: query ? findMatches(query) : [], match: -1 });
  select(undefined);
  showCount();
}

function stepThroughMatches(step) {
  const { matches, match } = state;
  if (!matches.length) return;
  rememberView();
  state.match = (Math.max(match, step < 0 ? 0 : -1) + step + matches.length) % matches.length;
  state.selected = undefined;
  jumpTo(matches[state.match]);
  showCount();
}

function onKey(event) {
  const typing = event.target instanceof HTMLInputElement;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") select(undefined);
  if (event.key === "Enter" && event.target === search) stepThroughMatches(event.shiftKey ? -1 : 1);
  if (event.key === "Enter" && picture.contains(event.target)) activate(event.target);
  if (typing) return;
  if (event.key === "f") fit();
  if (event.key === "0") zoomBy(1 / camera.zoom);
  if (event.key !== "/") return;
  event.preventDefault();
  search.select();
}

function addDimBoxes() {
  const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
  const dims = data.dims.slice(0, MOST_DIM_BOXES);
  if (!dims.length) return;
  const boxes = dims.map(({ name, at, range, min, severity = "" }) => {
    const label = add(element("dims"), "label", { textContent: at ?? name, title: `${name}: ${range}`, className: severity });
    return add(label, "input", { type: "number", min: Math.min(min, 0), name, placeholder: name });
  });
  const problem = add(element("dims"), "span", {});
  problem.setAttribute("role", "alert");
  element("dims").addEventListener("input", () => {
    const filled = boxes.filter((box) => Number.isInteger(box.valueAsNumber));
    setSizes(new Map(filled.map((box) => [box.name, box.valueAsNumber])));
    problem.textContent = sizeProblem();
    redrawAround(state.shown);
    showPanel();
  });
}

function foldAll() {
  rememberView();
  for (const group of allGroups) group.open = false;
  redraw();
  fit(LEAST_FIRST_ZOOM);
}

document.title = element("title").textContent = data.title;
joinSources();
settle(root);
setSizes(new Map());
markDiagnostics();
addDimBoxes();
openWrappers();
openLevels();
redraw();
fit(LEAST_FIRST_ZOOM);
showPanel();

history.replaceState(0, "");
addEventListener("popstate", (event) => returnTo(event.state));
listenToPointer((event) => activate(event.target) || select(undefined));
panel.addEventListener("click", (event) => activate(event.target));
search.addEventListener("input", runSearch);
document.addEventListener("keydown", onKey);
element("back").addEventListener("click", () => history.back());
element("fold").addEventListener("click", foldAll);
element("fit").addEventListener("click", () => fit());
element("zoom-reset").addEventListener("click", () => zoomBy(1 / camera.zoom));
element("zoom-in").addEventListener("click", () => zoomBy(ZOOM_STEP));
element("zoom-out").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
