// Drag to orbit, and pinch to zoom. A plain wheel or an upright swipe still scrolls the page, except in full screen.

const DEGREES_PER_PIXEL = 0.3;
const WHEEL = 0.004,
  NOTCH = 50; // zoom per pixel of the wheel, and the most pixels that one event counts for

export function bindGestures(canvas, rig) {
  const pointers = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) return rig.zoom(apart(last, other) / apart(event, other));
    const scrolls = event.pointerType === "touch" && !document.fullscreenElement;
    const [left, down] = [last.clientX - event.clientX, scrolls ? 0 : event.clientY - last.clientY];
    rig.orbit(left * DEGREES_PER_PIXEL, down * DEGREES_PER_PIXEL);
  });
  for (const end of ["pointerup", "pointercancel"])
    canvas.addEventListener(end, (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("dblclick", () => rig.reset());
  const wheel = (event) => {
    if (!(event.ctrlKey || event.metaKey || document.fullscreenElement)) return; // a touchpad's pinch has ctrlKey
    event.preventDefault();
    rig.zoom(Math.exp(WHEEL * Math.min(Math.max(event.deltaY, -NOTCH), NOTCH)));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}

const apart = (a, b) => Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
