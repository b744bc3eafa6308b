// Elements are made only here, and a string only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);

/** `h("a.chip", {href, onclick}, "text", child)`. Children that are null or false are skipped. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = ["svg", "g", "path", "rect", "line", "circle", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

function panel(title, ...content) {
  return h("section.panel", h("h2", title), content);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A preference. A browser may refuse to keep any for a file. */
function remembered(name, value) {
  try {
    if (value) localStorage.setItem(`kaoju.${name}`, value);
    return localStorage.getItem(`kaoju.${name}`);
  } catch {
    return value;
  }
}
