// Builds elements. Strings only ever become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} name a tag and its classes, such as "div.row.inner"
 * @param {Record<string, string>} attributes those that start with "--" are CSS properties
 * @param {Child[]} children
 */
export function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * Returns what a node stands for. No node is ever changed into one that stands for something else.
 * @param {Node} node
 */
const identityOf = (node) =>
  node instanceof HTMLElement ? `${node.nodeName} ${JSON.stringify({ ...node.dataset })}` : node.nodeName;

/** @param {Node} node */
const hasFocus = (node) => node.contains(document.activeElement);

/**
 * Gives an element new children. It keeps those it has that stand for the same thing, by
 * their tags and data attributes, so a click, the focus or a selection survives a refresh.
 * A row with the focus stays even when what it stands for has left the list.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function render(parent, ...children) {
  const olds = [...parent.childNodes];
  const spare = Map.groupBy(olds, identityOf);
  const nodes = present(children).map((child) => {
    const node = typeof child === "string" ? new Text(child) : child;
    const old = spare.get(identityOf(node))?.shift();
    if (old instanceof HTMLElement) patch(old, /** @type {HTMLElement} */ (node));
    else if (old && old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    return old ?? node;
  });
  for (const old of [...spare.values()].flat()) {
    if (old instanceof HTMLElement && old.matches("button.row") && hasFocus(old)) {
      old.classList.add("gone");
      nodes.splice(olds.indexOf(old), 0, old);
    } else {
      old.remove();
    }
  }
  arrange(parent, nodes);
}

/**
 * Puts children in order. To move the one with the focus would take that from it, so the others go round it.
 * @param {Element} parent
 * @param {Node[]} nodes
 */
function arrange(parent, nodes) {
  nodes.forEach((node, i) => {
    if (node.parentNode === parent && hasFocus(node)) {
      while (parent.childNodes[i] !== node) parent.append(parent.childNodes[i]);
    } else if (parent.childNodes[i] !== node) {
      parent.insertBefore(node, parent.childNodes[i] ?? null);
    }
  });
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} wanted
 */
function patch(old, wanted) {
  for (const key of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(key);
    if (key === "open" || value === old.getAttribute(key)) continue;
    if (value === null) old.removeAttribute(key);
    else if (key === "style") old.style.cssText = wanted.style.cssText;
    else old.setAttribute(key, value);
  }
  render(old, ...wanted.childNodes);
}

/**
 * Sizes a canvas to its box, clears it, and returns a context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  context.font = "11px system-ui, sans-serif";
  return context;
}
