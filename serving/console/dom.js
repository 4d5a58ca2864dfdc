// Elements are only ever built here, and a string only ever becomes a text node.

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(parts));
  return element;
}

/** `h("p.muted", {attributes}, ...children)`. Attributes are optional, and empty children are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** Replaces the children. Focus inside moves to the successor with the same `data-key`, or to the parent. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...nodes(children));
  if (focused && focused !== document.activeElement) {
    const heirs = [...parent.querySelectorAll("[data-key]")];
    const heir = focused.isConnected ? focused : heirs.find((one) => one.dataset.key === focused.dataset.key);
    if (!heir) parent.tabIndex = -1;
    (heir ?? parent).focus({ preventScroll: true });
  }
  return parent;
}
