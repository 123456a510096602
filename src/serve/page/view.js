// Elements for the parts of a review. Users' text only ever becomes text nodes.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  children.forEach((child) => made.append(child));
  return made;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

const pair = (source, form) => [element("span", {}, source), element("span", {}, form)];

export function paintUnit(button, unit, doubtful, current) {
  button.lastChild.textContent = unit.form;
  button.ariaCurrent = current;
  button.tabIndex = current ? 0 : -1;
  button.classList.toggle("changed", unit.form !== unit.source);
  button.classList.toggle("dropped", unit.form === "");
  button.classList.toggle("doubtful", doubtful);
  button.classList.toggle("decided", unit.decided);
}

// Each unit's source above its form, the text between the units, and the flags with their causes.
export function segmentRow(result, number, register) {
  const characters = Array.from(result.text);
  const row = element("li", { value: number + 1 });
  const keep = (start, end) => {
    for (const word of characters.slice(start, end).join("").match(/\S+/g) ?? []) {
      row.append(element("span", { className: "kept" }, ...pair(word, word)));
    }
  };
  let done = 0;
  for (const unit of result.units) {
    keep(done, unit.start);
    const button = element("button", { className: "unit" }, ...pair(unit.source, unit.form));
    register(unit, button);
    row.append(button);
    done = unit.end;
  }
  keep(done);
  const flags = [...(result.flags ?? []), ...(result.refused ?? []), ...(result.suggestions ?? [])];
  row.append(...flags.map((flag) => element("span", { className: "flag" }, flag)));
  return row;
}

export function formButton({ normalized, confidence }, index, chosen, onclick) {
  return element(
    "button",
    { onclick, ariaPressed: chosen },
    element("kbd", {}, index + 1),
    element("span", {}, normalized || "(dropped)"),
    percent(confidence),
  );
}

export function heatMap({ source, normalized, weights, copying }) {
  const head = (symbol) => element("th", {}, symbol.trim() || (symbol && "␣"));
  const turned = (symbol) => Object.assign(head(symbol), { className: symbol.length > 2 ? "turned" : "" });
  const ifCopying = (text) => (copying ? [element("th", { className: "copied" }, text())] : []);
  const cell = (weight) => {
    const made = element("td", { title: percent(weight) });
    made.style.setProperty("--weight", percent(weight));
    return made;
  };
  return element(
    "table",
    {},
    element("caption", {}, "Attention on the source"),
    element("tr", {}, head(""), ...ifCopying(() => "copied"), ...source.map(turned)),
    ...normalized.map((it, row) =>
      element("tr", {}, head(it), ...ifCopying(() => percent(copying[row])), ...weights[row].map(cell)),
    ),
  );
}
