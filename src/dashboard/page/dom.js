// Views describe elements, and render() changes the page to match, in place, so that focus,
// selection and scrolling survive an update. A string only ever becomes a text node.

/** @typedef {{tag: string, props: Record<string, any>, children: (Shape | string)[]}} Shape */
/** @typedef {Shape | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Content */

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "line", "circle", "text"]);
// These are properties of the element, like `onclick`; the rest are attributes.
const PROPERTIES = new Set(["draw", "tip"]);

/** @type {WeakMap<Node, Shape>} */
const shown = new WeakMap();

/** @param {Content[]} content */
const flatten = (content) =>
  /** @type {(Shape | string)[]} */ (content.flat(4).map((c) => c || ""));

/**
 * @param {string} selector a tag and its classes, such as "td.number"
 * @param {Record<string, any> | null} [props]
 * @param {...Content} content
 * @returns {Shape}
 */
export function h(selector, props, ...content) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children: flatten(content) };
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {any} value
 */
function setProp(element, name, value) {
  if (name === "style") {
    // The Content-Security-Policy refuses a style attribute, but not this.
    for (const [key, part] of Object.entries(value ?? {})) element.style.setProperty(key, part);
  } else if (name === "value") {
    // Setting it moves the cursor.
    if (Reflect.get(element, name) !== value) Object.assign(element, { value });
  } else if (name.startsWith("on") || PROPERTIES.has(name)) {
    Object.assign(element, { [name]: value });
  } else if (value === null || value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * Returns the node itself, changed, or a new one if it is of the wrong kind.
 * @param {Element} parent
 * @param {Node | undefined} node
 * @param {Shape | string} shape
 */
function update(parent, node, shape) {
  if (typeof shape === "string") {
    if (!(node instanceof Text)) return new Text(shape);
    if (node.data !== shape) node.data = shape;
    return node;
  }
  let old = node && shown.get(node);
  if (!node || old?.tag !== shape.tag || old.props.key !== shape.props.key) {
    old = undefined;
    node =
      SVG_TAGS.has(shape.tag) || parent instanceof SVGElement
        ? document.createElementNS("http://www.w3.org/2000/svg", shape.tag)
        : document.createElement(shape.tag);
  }
  const element = /** @type {HTMLElement} */ (node);
  if (!shape.props.draw) render(element, shape.children);
  for (const name of Object.keys({ ...old?.props, ...shape.props })) {
    const changed = old?.props[name] !== shape.props[name];
    if (changed && name !== "key") setProp(element, name, shape.props[name]);
  }
  shown.set(element, shape);
  return element;
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function render(parent, content) {
  const shapes = flatten([content]);
  const nodes = [...parent.childNodes];
  shapes.forEach((shape, i) => {
    const node = update(parent, nodes[i], shape);
    if (!nodes[i]) parent.append(node);
    else if (node !== nodes[i]) nodes[i].replaceWith(node);
  });
  for (const extra of nodes.slice(shapes.length)) extra.remove();
}
