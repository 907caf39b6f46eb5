import { Camera } from "./camera.js";
import { densityImage } from "./density.js";
import { blank, byId } from "./dom.js";
import { amount, counted } from "./format.js";
import { steer } from "./gestures.js";
import { Painter } from "./painter.js";
import { classColor, ink } from "./palette.js";
import { handleOf, trackMotion } from "./picture.js";
import { drawHandovers, drawTerritory, territoryCaption } from "./territory.js";

/** @import { Mark, Picture } from "./picture.js" */
/** @import { Span } from "./widgets.js" */

/** @typedef {{kind: "dot" | "viewer", handle: string}} Hit what is under a pixel */

/** @param {string} layer */
const shown = (layer) => /** @type {HTMLInputElement} */ (byId(`show-${layer}`)).checked;

/** The live map. It draws the last picture from wherever the camera is now. */
export class WorldMap {
  camera = new Camera();
  /** @type {Picture | undefined} */
  picture;
  /** @type {import("./overview.js").ClassView[]} */
  classes = [];
  /** @type {import("./actor.js").ActorView | undefined} */
  actor;

  #canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  /** @type {OffscreenCanvas | undefined} */
  #density;
  /** @type {Mark[]} */
  #dots = []; // in the order they are drawn in
  #shownAt = 0;
  #glide = 0;
  #drawing = false;
  #fitted = false;
  #following = false;
  /** What the tip is about. */
  #tipped = "";
  #on;

  /** @param {{moved(): void, picked(link: Span | undefined): void, label(hit: Hit): Promise<Span | undefined>}} on */
  constructor(on) {
    this.#on = on;
    steer(this.#canvas, this.camera, {
      moved: () => {
        this.#following = false;
        this.#moved();
      },
      hovered: (x, y) => this.#showTip(x, y),
      clicked: async (x, y) => {
        const hit = this.#hit(x, y);
        if (hit?.kind === "viewer") this.#following = false;
        on.picked(hit && (await on.label(hit)));
      },
    });
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#resize();
    byId("tools").addEventListener("change", () => this.redraw());
    byId("fit").addEventListener("click", () => this.#fit());
  }

  /** Forgets the world that was shown. */
  clear() {
    this.picture = this.actor = undefined;
    this.#fitted = false;
    this.redraw();
  }

  /** @param {Picture} picture */
  show(picture) {
    const now = performance.now();
    if (this.picture) trackMotion(picture, this.picture);
    this.#glide = picture.density ? 0 : Math.min(now - this.#shownAt, 500);
    this.#shownAt = now;
    this.picture = picture;
    this.#dots = picture.dots.toSorted((a, b) => Number(b.asleep) - Number(a.asleep) || a.class - b.class);
    this.#density = picture.density ? densityImage(picture.density) : undefined;
    const manner = picture.density ? ", shown as density; zoom in to pick" : "";
    byId("caption").textContent = `${counted(picture.inView, "actor")}${manner}${territoryCaption(picture.territory)}`;
    if (!this.#fitted) this.#fit();
    this.redraw();
  }

  /**
   * Goes to the picked connection's viewer, close enough to see what is relevant
   * from there, and follows it until the user takes over.
   * @param {number[]} point
   */
  goTo([x, y]) {
    const reach = 1.1 * (this.#ranges().at(-1)?.distance || 100);
    this.camera.fit({ minX: x - reach, minY: y - reach, maxX: x + reach, maxY: y + reach });
    this.#fitted = this.#following = true;
    this.#moved();
  }

  /**
   * Goes to an actor, close enough to tell it from its neighbours.
   * @param {number[]} point
   */
  reveal([x, y]) {
    const { camera } = this;
    const fewEnough = 1000;
    const reach = this.#ranges().at(-1)?.distance || 100;
    const uncrowded = camera.scale * Math.sqrt(fewEnough / Math.max(this.picture?.inView ?? 0, fewEnough));
    camera.fit({ minX: x - reach, minY: y - reach, maxX: x + reach, maxY: y + reach });
    if (this.#fitted) camera.scale = Math.min(camera.scale, uncrowded);
    this.#fitted = true;
    this.#following = false;
    this.#moved();
  }

  redraw() {
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      this.draw();
      if (this.#lag() > 0) this.redraw();
    });
  }

  draw() {
    const { picture } = this;
    const lag = this.#lag();
    const painter = new Painter(blank(this.#canvas), this.camera, lag);
    if (!picture) return;
    const [followed] = picture.focus;
    if (this.#following && followed) {
      this.camera.x = followed.x - followed.dx * lag;
      this.camera.y = followed.y - followed.dy * lag;
    }
    const ranges = shown("circles") ? this.#ranges() : [];
    const focused = picture.focus.length > 0 || picture.held.length > 0;
    const radius = Math.min(Math.max(110 / Math.sqrt(picture.inView + 1), 1), 4);

    if (picture.density && this.#density) painter.density(picture.density, this.#density);
    if (shown("cells")) painter.cells(picture.cells);
    const nameServers = picture.territory && drawTerritory(painter, picture.territory);
    painter.volumes(picture.volumes);
    if (!focused && ranges.length > 0) painter.cullCircles(picture.viewers, ranges[ranges.length - 1].distance);
    painter.dots(this.#dots, radius, focused && !picture.heldElsewhere ? 0.3 : 1);
    painter.dots(picture.held, radius);
    painter.statuses(picture.held, radius);
    if (shown("viewers")) painter.viewers(picture.viewers);
    if (picture.territory) drawHandovers(painter, picture.territory);
    nameServers?.();
    for (const viewer of picture.focus) painter.focus(viewer, ranges);
    this.#drawPick(painter, picture);
    painter.ruler();
  }

  /**
   * @param {Painter} painter
   * @param {Picture} picture
   */
  #drawPick(painter, picture) {
    if (!this.actor?.ground) return;
    const { explanation } = this.actor;
    const index = Number.parseInt(this.actor.dot, 10);
    const dot = [picture.dots, picture.held].map((dots) => dots.find((other) => other.index === index)).find(Boolean);
    const viewer =
      picture.focus[0] ?? picture.viewers.find((other) => handleOf(other) === explanation?.connection.connection);
    const [x, y] = this.actor.ground;
    painter.pick(
      dot ?? /** @type {Mark} */ ({ x, y, dx: 0, dy: 0 }),
      viewer,
      explanation?.relevant ? ink.bright : ink.bad,
    );
  }

  #lag() {
    return this.#glide && Math.max(1 - (performance.now() - this.#shownAt) / this.#glide, 0);
  }

  /** Returns the cull distances that are in use, the shortest first. */
  #ranges() {
    const culled = this.classes.filter((c) => c.cullDistance !== null && c.count > 0 && c.culled);
    return [...Map.groupBy(culled, (c) => c.cullDistance ?? 0)]
      .map(([distance, classes]) => ({
        distance,
        label: `${classes
          .map((c) => c.name)
          .join(", ")
          .slice(0, 48)} · cull ${amount(distance)}`,
        color: classes.length === 1 ? classColor(this.classes.indexOf(classes[0])) : ink.accent,
      }))
      .sort((a, b) => a.distance - b.distance);
  }

  #resize() {
    this.camera.width = Math.max(this.#canvas.clientWidth, 1);
    this.camera.height = Math.max(this.#canvas.clientHeight, 1);
    this.#moved();
  }

  #fit() {
    if (!this.picture?.bounds) return;
    this.camera.fit(this.picture.bounds);
    this.#following = false;
    this.#fitted = true;
    this.#moved();
  }

  #moved() {
    byId("tip").hidden = true;
    this.#tipped = "";
    this.redraw();
    this.#on.moved();
  }

  /**
   * Finds what is under a pixel. A viewer hides its pawn until a connection has
   * been picked, as the next question is then about an actor.
   * @param {number} x
   * @param {number} y
   */
  #hit(x, y) {
    const { picture, camera } = this;
    if (!picture) return undefined;
    const lag = this.#lag();
    /** @type {(kind: Hit["kind"], marks: Mark[]) => Hit | undefined} */
    const nearest = (kind, marks) => {
      let best;
      let least = 9;
      for (const mark of marks) {
        const distance = Math.hypot(
          camera.screenX(mark.x - mark.dx * lag) - x,
          camera.screenY(mark.y - mark.dy * lag) - y,
        );
        if (distance < least) [best, least] = [{ kind, handle: handleOf(mark) }, distance];
      }
      return best;
    };
    const actor = nearest("dot", picture.density ? picture.held : picture.dots);
    const viewer = nearest("viewer", shown("viewers") ? picture.viewers : []);
    return picture.focus.length > 0 ? (actor ?? viewer) : (viewer ?? actor);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  async #showTip(x, y) {
    const [tip, hit] = [byId("tip"), this.#hit(x, y)];
    const about = JSON.stringify(hit ?? null);
    if (about === this.#tipped) return;
    this.#tipped = about;
    tip.hidden = true;
    const label = hit && (await this.#on.label(hit));
    if (!label || about !== this.#tipped) return;
    tip.hidden = false;
    tip.textContent = label.text;
    tip.style.left = `${Math.min(x + 14, this.camera.width - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.max(y - 36, 4)}px`;
  }
}
