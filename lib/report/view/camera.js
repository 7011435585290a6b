// The zoom and the scroll position.

const ZOOM_STEP = 1.25;
const ZOOM_PER_PIXEL = 0.001; // of the wheel; a notch is about 100
const ZOOMS = { least: 0.002, most: 4 };
const DRAG_THRESHOLD = 4;

const canvas = document.getElementById("canvas");
const camera = { zoom: 1, drag: undefined };

function setZoom(zoom) {
  camera.zoom = Math.min(Math.max(zoom, ZOOMS.least), ZOOMS.most);
  picture.setAttribute("width", picture.viewBox.baseVal.width * camera.zoom);
  picture.setAttribute("height", picture.viewBox.baseVal.height * camera.zoom);
  document.getElementById("zoom-reset").textContent = `${Math.max(Math.round(100 * camera.zoom), 1)}%`;
}

// Keeps the point at (x, y) of the window where it is.
function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.offsetTop + canvas.clientHeight / 2) {
  const before = picture.getBoundingClientRect();
  setZoom(camera.zoom * factor);
  const after = picture.getBoundingClientRect();
  const scale = after.width / before.width;
  canvas.scrollBy(after.x + (x - before.x) * scale - x, after.y + (y - before.y) * scale - y);
}

const zoomToFit = ({ width, height }) => Math.min((canvas.offsetWidth - 1) / width, (canvas.offsetHeight - 1) / height, 1);

function centerOn(element) {
  const [box, view] = [element, canvas].map((each) => each.getBoundingClientRect());
  const across = box.x + Math.min(box.width, view.width) / 2 - view.x - view.width / 2;
  canvas.scrollBy(across, box.y + box.height / 2 - view.y - view.height / 2);
}

// Scrolls sideways no more than it takes. Of an element that is too wide, the left end shows.
function reveal(element) {
  const box = element.getBoundingClientRect();
  const left = box.x - canvas.getBoundingClientRect().x - PADDING;
  canvas.scrollBy(Math.min(left, Math.max(left + box.width + 2 * PADDING - canvas.clientWidth, 0)), 0);
}

// A touchpad sends many small steps, and a wheel a few large ones.
function onWheel(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 2 * LINE);
  const factor = Math.min(Math.max(Math.exp(-pixels * ZOOM_PER_PIXEL), 1 / ZOOM_STEP), ZOOM_STEP);
  zoomBy(factor, event.clientX, event.clientY);
}

// `onClick` gets the clicks that end no drag.
function listenToPointer(onClick) {
  canvas.addEventListener("wheel", onWheel, { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    const onScrollbar = event.target === canvas && (event.offsetX >= canvas.clientWidth || event.offsetY >= canvas.clientHeight);
    camera.drag = event.pointerType === "mouse" && !onScrollbar ? { distance: 0 } : undefined;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!camera.drag || event.buttons !== 1) return;
    camera.drag.distance += Math.hypot(event.movementX, event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("click", (event) => {
    if (!(camera.drag?.distance > DRAG_THRESHOLD)) onClick(event);
    camera.drag = undefined;
  });
}
