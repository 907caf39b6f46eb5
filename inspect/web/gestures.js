/**
 * Lets the mouse, fingers and keys move a camera.
 * @param {HTMLElement} surface
 * @param {import("./camera.js").Camera} camera
 * @param {{moved(): void, clicked(x: number, y: number): void, hovered(x: number, y: number): void}} on
 */
export function steer(surface, camera, on) {
  const clickSlack = 4;
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let travelled = 0;

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    travelled = pointers.size > 0 ? Number.POSITIVE_INFINITY : 0;
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  });
  surface.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const from = pointers.get(pointerId);
    if (!from) return on.hovered(x, y);
    const other = [...pointers.values()].find((pointer) => pointer !== from);
    if (other) {
      const pinch = (Math.hypot(x - other.x, y - other.y) + 1) / (Math.hypot(from.x - other.x, from.y - other.y) + 1);
      camera.zoom(pinch, other.x, other.y);
    } else {
      camera.pan(x - from.x, y - from.y);
    }
    travelled += Math.hypot(x - from.x, y - from.y);
    pointers.set(pointerId, { x, y });
    on.moved();
  });
  surface.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < clickSlack) on.clicked(event.offsetX, event.offsetY);
  });
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => on.hovered(Number.NaN, Number.NaN));
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      camera.zoom(2 ** (-pixels / 300), event.offsetX, event.offsetY);
      on.moved();
    },
    { passive: false },
  );

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => camera.pan(80, 0),
    ArrowRight: () => camera.pan(-80, 0),
    ArrowUp: () => camera.pan(0, 80),
    ArrowDown: () => camera.pan(0, -80),
    "+": () => camera.zoom(1.5),
    "=": () => camera.zoom(1.5),
    "-": () => camera.zoom(1 / 1.5),
  };
  surface.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
    on.moved();
  });
}
