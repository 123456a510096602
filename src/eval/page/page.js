// What the pages for units and for messages share.

const PAGE = 100;

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const fold = (text) => text.normalize().toLowerCase();

// Strings among the children become text, never markup.
function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}
const cell = (...children) => element("td", {}, ...children);

const data = JSON.parse(byId("data").textContent);
