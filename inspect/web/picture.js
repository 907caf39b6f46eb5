// Reads what picture.go writes.

/**
 * @typedef {{minX: number, minY: number, maxX: number, maxY: number}} Rectangle
 *
 * @typedef {object} Mark an actor or a viewer, in world units
 * @property {number} x
 * @property {number} y
 * @property {number} dx how far it has come since the picture before
 * @property {number} dy
 * @property {number} index
 * @property {number} generation
 * @property {number} class
 * @property {boolean} asleep
 * @property {boolean} ghost
 * @property {number} status of an actor, or the state of a viewer's connection
 *
 * @typedef {{x: number, y: number, size: number, still: boolean}} Cell
 * @typedef {{x: number, y: number, side: number, columns: number, rows: number, bins: Uint16Array}} Density
 *
 * @typedef {object} Picture
 * @property {number} frame
 * @property {Rectangle | null} bounds
 * @property {string[]} classes
 * @property {number} inView
 * @property {(Rectangle & {name: string})[]} volumes
 * @property {Mark[]} focus the picked connection's viewers
 * @property {Density | null} density in place of dots
 * @property {Mark[]} dots
 * @property {Mark[]} held by the picked connection
 * @property {boolean} heldElsewhere only that connection's gateway knows what it holds
 * @property {Mark[]} viewers
 * @property {Cell[]} cells
 * @property {import("./territory.js").Territory | null} territory of a game server that shares its world
 */

/**
 * Returns the graph's handle for a mark, which is for the server and never shown.
 * @param {Mark} mark
 */
export const handleOf = (mark) => `${mark.index}.${mark.generation}`;

/**
 * @param {ArrayBuffer} buffer
 * @returns {Picture}
 */
export function readPicture(buffer) {
  const data = new DataView(buffer);
  let at = 4 + data.getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(buffer.slice(4, at)));
  const centre = header.viewport;

  const float = (/** @type {number} */ offset) => data.getFloat32(at + offset, true);
  const word = (/** @type {number} */ offset) => data.getUint32(at + offset, true);
  const viewer = () => mark(centre.x + float(0), centre.y + float(4), word(8), word(12), word(16) << 24);
  const dot = () => mark(centre.x + float(0), centre.y + float(4), word(8), word(12), word(16));
  const cell = () => ({ x: centre.x + float(0), y: centre.y + float(4), size: float(8), still: word(12) !== 0 });
  /** @type {<Row>(length: number, rowBytes: number, read: () => Row) => Row[]} */
  const table = (length, rowBytes, read) =>
    Array.from({ length }, () => {
      const row = read();
      at += rowBytes;
      return row;
    });

  const { density, rows } = header;
  return {
    frame: header.frame,
    bounds: header.bounds,
    classes: header.classes ?? [],
    inView: header.inView,
    heldElsewhere: header.heldElsewhere,
    territory: header.territory,
    volumes: header.volumes ?? [],
    focus: (header.focus ?? []).map((/** @type {number[]} */ [x, y], /** @type {number} */ i) => mark(x, y, i, 0, 0)),
    dots: table(rows[0], 20, dot),
    held: table(rows[1], 20, dot).sort((a, b) => a.index - b.index),
    viewers: table(rows[2], 20, viewer),
    cells: table(rows[3], 16, cell),
    density: density && {
      ...density,
      x: centre.x + density.x,
      y: centre.y + density.y,
      bins: new Uint16Array(buffer, at),
    },
  };
}

/** @type {(x: number, y: number, index: number, generation: number, packed: number) => Mark} */
function mark(x, y, index, generation, packed) {
  const [asleep, ghost] = [((packed >>> 16) & 1) === 1, ((packed >>> 17) & 1) === 1];
  return { x, y, dx: 0, dy: 0, index, generation, class: packed & 0xffff, asleep, ghost, status: packed >>> 24 };
}

/**
 * Notes how far each mark has come, so that it can glide there.
 * @param {Picture} picture
 * @param {Picture} before
 */
export function trackMotion(picture, before) {
  for (const table of /** @type {const} */ (["dots", "held", "viewers", "focus"])) {
    const olds = before[table];
    let i = 0; // both are in order of index
    for (const now of picture[table]) {
      while (i < olds.length && olds[i].index < now.index) i++;
      if (olds[i]?.index === now.index && olds[i].generation === now.generation) {
        now.dx = now.x - olds[i].x;
        now.dy = now.y - olds[i++].y;
      }
    }
  }
}
