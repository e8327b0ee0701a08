// Drawing for board scripts and for the web app. Public: see docs/add-a-game/boards.md.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/**
 * Attributes, and `onclick` and its like, `style` as an object, and `key`.
 * @typedef {{[name: string]: unknown, [handler: `on${string}`]: ((event: any) => unknown) | null | undefined | false}} Props
 */

const LIVE = new Set(["value", "checked"]);
/** @type {WeakMap<Node, Props>} */
const propsOf = new WeakMap();

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Children} children
 */
export function html(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Children} children
 */
export function svg(tag, props = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * Makes `root` hold these children. An element that is already there, with the same tag and `key`,
 * is changed in place, so focus, typing, scrolling and transitions survive.
 * @param {Element} root
 * @param {Children} children
 */
export function redraw(root, ...children) {
  const fresh = nodesOf(children);
  const given = new Set(fresh);
  /** @type {Map<unknown, Node[]>} */
  const spare = new Map();
  for (const old of [...root.childNodes].reverse()) {
    if (given.has(old)) continue;
    const kind = kindOf(old);
    const alike = spare.get(kind) ?? [];
    alike.push(old);
    spare.set(kind, alike);
  }
  const kept = fresh.map((node) => {
    const old = node.parentNode === root ? undefined : spare.get(kindOf(node))?.pop();
    return old ? patch(old, node) : node;
  });
  for (const old of [...spare.values()].flat()) root.removeChild(old);
  /** @type {Node | null} */
  let next = root.firstChild;
  for (const node of kept) {
    if (node === next) next = node.nextSibling;
    else root.insertBefore(node, next);
  }
}

/**
 * An entry's sentences, with the names filled in.
 * @param {import("./contract.js").Entry} entry
 * @param {string[]} names
 */
export function sentences(entry, names) {
  return entry.sentences.map(({ parts }) =>
    parts.map((part) => part.text ?? names[part.seat ?? 0]).join(""),
  );
}

/**
 * Offers a file to the reader.
 * @param {string} name
 * @param {BlobPart} content
 */
export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Props} props
 * @param {Children} children
 */
function fill(element, props, children) {
  for (const node of nodesOf(children)) element.append(node);
  assign(element, props);
  return element;
}

/**
 * @param {Children} children
 * @returns {Node[]}
 */
function nodesOf(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (child === false || child === null || child === undefined || child === "") return [];
    return child instanceof Node ? child : document.createTextNode(String(child));
  });
}

/**
 * Nodes of one kind can stand in for each other. One that was made elsewhere is its own kind.
 * @param {Node} node
 */
function kindOf(node) {
  const props = propsOf.get(node);
  if (props) return `${node.nodeName} ${props.key ?? ""}`;
  return node instanceof Text ? node.nodeName : node;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  if (old instanceof HTMLElement || old instanceof SVGElement) {
    redraw(old, [...fresh.childNodes]);
    assign(old, propsOf.get(fresh) ?? {});
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Props} props
 */
function assign(element, props) {
  const before = propsOf.get(element) ?? {};
  propsOf.set(element, props);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || LIVE.has(name)) continue;
    if (name === "style") restyle(element, Object(before.style), Object(value));
    else if (value === before[name]) continue;
    else if (name.startsWith("on")) Reflect.set(element, name, value || null);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  // Last, because a control's type and range decide which values it takes.
  for (const name of LIVE) {
    const value = props[name];
    if (value !== undefined && value !== null && Reflect.get(element, name) !== value) {
      Reflect.set(element, name, value);
    }
  }
}

/**
 * The content security policy forbids a style attribute, but not this.
 * @param {HTMLElement | SVGElement} element
 * @param {Record<string, unknown>} before
 * @param {Record<string, unknown>} after
 */
function restyle(element, before, after) {
  for (const name of Object.keys({ ...before, ...after })) {
    element.style.setProperty(name, String(after[name] ?? ""));
  }
}
