// The scripts are joined into one module, in the order of meson.build. Users' text enters the page
// only as text nodes, through element() or d3's text(), so it can never become markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

const quiet = (text) => element("span", { className: "quiet" }, text);
const chip = (state) => element("span", { className: `chip ${state}` }, state);

function definitions(pairs) {
  const items = pairs.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return element("dl", {}, items);
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function legendKey(name, text = name) {
  return element("span", { className: `key ${name}`, style: `--tint: var(--${name})` }, text);
}

// A section of the page: a heading with a note beside it, and a body.
class Card {
  constructor(id) {
    this.section = byId(id);
    this.body = this.section.lastElementChild;
    this.notes = this.section.firstElementChild.appendChild(element("span", { className: "note" }));
  }

  note(...parts) {
    const wrap = (part) => (typeof part === "string" ? element("span", {}, part) : part);
    this.notes.replaceChildren(...parts.filter(Boolean).map(wrap));
  }

  sayEmpty(text) {
    this.note();
    this.body.replaceChildren(element("p", { className: "empty" }, text));
  }

  // An element of the body for each item. They are kept between draws, so nothing jumps.
  slots(count) {
    const slots = this.body.children;
    if (slots.length !== count || slots[0].className !== "plot") {
      this.body.replaceChildren(
        ...d3.range(count).map(() => element("div", { className: "plot" })),
      );
    }
    return [...slots];
  }
}
