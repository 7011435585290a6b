// What is open, selected and zoomed, and the events that change it.

const FIRST_SHOWN = 32; // groups start open while no more than this many boxes show
const ZOOM_STEP = 1.25;
const DRAG_THRESHOLD = 4;

const canvas = document.getElementById("canvas");
const search = document.getElementById("search");
const root = settle(readGraph(data.graph, newGroup("")));
const state = { zoom: 1, selected: undefined, matches: [], nextMatch: 0, drag: undefined };

function openLevels() {
  let shown = root.children.length;
  for (let level = root.children; level.length; level = level.flatMap((group) => group.children)) {
    level = level.filter((item) => item.children);
    shown += level.reduce((sum, group) => sum + group.children.length, 0);
    if (shown > FIRST_SHOWN) break;
    for (const group of level) group.open = true;
  }
}

// A wrapper around most of the model says nothing while it is folded.
function openWrappers() {
  const holdsMost = (item) => item.children && item.size * 2 > root.size;
  for (let group = root; group; group = group.children.find(holdsMost)) group.open = true;
}

function applyZoom() {
  picture.setAttribute("width", picture.viewBox.baseVal.width * state.zoom);
  picture.setAttribute("height", picture.viewBox.baseVal.height * state.zoom);
}

function markSelected() {
  picture.querySelector(".selected")?.classList.remove("selected");
  if (state.selected) elementOfItem.get(hostOf(state.selected))?.classList.add("selected");
}

function redraw() {
  drawPicture(root);
  applyZoom();
  markSelected();
}

// Keeps the point at (x, y) of the window where it is.
function zoomBy(factor, x = canvas.clientWidth / 2, y = innerHeight / 2) {
  const before = picture.getBoundingClientRect();
  state.zoom = Math.min(Math.max(state.zoom * factor, 0.02), 4);
  applyZoom();
  const after = picture.getBoundingClientRect();
  const scale = after.width / before.width;
  canvas.scrollBy(after.x + (x - before.x) * scale - x, after.y + (y - before.y) * scale - y);
}

// Keeps the group's heading under the pointer.
function toggle(group) {
  const before = elementOfItem.get(group).getBoundingClientRect();
  group.open = !group.open;
  redraw();
  const after = elementOfItem.get(group).getBoundingClientRect();
  canvas.scrollBy(after.x + after.width / 2 - before.x - before.width / 2, after.y - before.y);
  elementOfItem.get(group).focus({ preventScroll: true });
}

function select(node, scroll) {
  state.selected = node;
  for (let group = hostOf(node).parent; group; group = group.parent) group.open = true;
  if (elementOfItem.has(hostOf(node))) markSelected();
  else redraw();
  showNode(node);
  if (scroll) elementOfItem.get(hostOf(node)).scrollIntoView({ block: "center", inline: "center" });
}

function deselect() {
  state.selected = undefined;
  markSelected();
  showOverview();
}

function activate(target) {
  const element = target.closest("g[role], button");
  const item = itemOfElement.get(element);
  if (item?.children) toggle(item);
  else if (item) select(item, !element.classList.contains("node"));
  return Boolean(item);
}

function runSearch() {
  const query = search.value.trim();
  Object.assign(state, { matches: query ? showMatches(query) : [], nextMatch: 0 });
  if (!query) showOverview();
}

function onKey(event) {
  if (event.key === "Escape") {
    deselect();
  } else if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  } else if (event.key === "Enter" && event.target === search && state.matches.length) {
    select(state.matches[state.nextMatch++ % state.matches.length], true);
  } else if (event.key === "Enter" && picture.contains(event.target)) {
    activate(event.target);
  }
}

function listenForDrags() {
  canvas.addEventListener("pointerdown", (event) => {
    const onScrollbar = event.target === canvas && event.offsetX >= canvas.clientWidth;
    state.drag = event.pointerType === "mouse" && !onScrollbar ? { distance: 0 } : undefined;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!state.drag || event.buttons !== 1) return;
    state.drag.distance += Math.hypot(event.movementX, event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("click", (event) => {
    if (!(state.drag?.distance > DRAG_THRESHOLD) && !activate(event.target)) deselect();
    state.drag = undefined;
  });
}

function onWheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? ZOOM_STEP : 1 / ZOOM_STEP, event.clientX, event.clientY);
}

function foldAll() {
  for (const group of allGroups) group.open = false;
  redraw();
}

document.title = document.getElementById("title").textContent = data.title;
markDiagnostics();
openLevels();
openWrappers();
redraw();
showOverview();
canvas.scrollLeft = (canvas.scrollWidth - canvas.clientWidth) / 2;

listenForDrags();
canvas.addEventListener("wheel", onWheel, { passive: false });
panel.addEventListener("click", (event) => activate(event.target));
search.addEventListener("input", runSearch);
document.addEventListener("keydown", onKey);
document.getElementById("fold").addEventListener("click", foldAll);
document.getElementById("zoom-in").addEventListener("click", () => zoomBy(ZOOM_STEP));
document.getElementById("zoom-out").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
