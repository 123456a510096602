const CONTEXT = 4;
const CONFUSIONS = 25;

const visible = (form) => form || "(empty)";

const systems = data.report.systems;
const units = data.units.map(([segment, source, gold, category, alignment], at) => {
  const forms = data.forms.map((column) => column[at]?.[0] ?? gold);
  const right = data.forms.map((column) => column[at]?.[1] ?? true);
  const outcome = right.every(Boolean) ? "all" : right.some(Boolean) ? "some" : "none";
  const words = fold([source, gold, ...forms].join("\n"));
  return { at, segment, source, gold, category: category ?? "", alignment, forms, right, outcome, words };
});

// What the filters leave, and the first of those that is shown.
let found = units;
let first = 0;

function drawChart() {
  const group = (name, share) => {
    const rows = systems.map((system) => {
      const percent = `${(100 * share(system).accuracy).toFixed(1)}%`;
      const bar = element("div", { className: "bar", style: `width: ${percent}` });
      const track = element("div", { className: "track" }, bar);
      return element("tr", {}, element("th", { scope: "row" }, system.name), cell(track), cell(percent));
    });
    const caption = element("caption", {}, `${name}: ${count(share(systems[0]).units)} units`);
    return element("table", {}, caption, ...rows);
  };
  const groups = Object.keys(systems[0].categories).map((name) =>
    group(name, (system) => system.categories[name]),
  );
  byId("chart").append(...groups, group("all", (system) => system));
}

// The source text before and after a unit, within its segment.
function context({ at, segment }) {
  const text = (from, to) =>
    units
      .slice(Math.max(from, 0), to)
      .filter((unit) => unit.segment === segment)
      .map((unit) => unit.source)
      .join(" ");
  return [text(at - CONTEXT, at), text(at + 1, at + 1 + CONTEXT)];
}

function unitRow(unit) {
  const [before, after] = context(unit);
  const verdicts = unit.forms.map((form, system) => {
    const [verdict, sign] = unit.right[system] ? ["right", "✓"] : ["wrong", "✗"];
    const mark = element("span", { role: "img", ariaLabel: verdict }, sign);
    return element("td", { className: verdict }, mark, "\u00a0", visible(form));
  });
  return element(
    "tr",
    {},
    cell(unit.at + 1),
    element("td", { className: unit.outcome }, `${unit.right.filter(Boolean).length} of ${systems.length}`),
    cell(before, " ", element("mark", { className: unit.outcome }, unit.source), " ", after),
    cell(visible(unit.gold)),
    ...verdicts,
    cell(`${unit.category} ${unit.alignment}`),
  );
}

function show(from, selection = found) {
  [first, found] = [from, selection];
  const page = found.slice(first, first + PAGE);
  byId("units").tBodies[0].replaceChildren(...page.map(unitRow));
  byId("status").textContent = page.length
    ? `${count(first + 1)} to ${count(first + page.length)} of ${count(found.length)} units`
    : "No unit matches the filters";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= found.length;
}

function showConfusions(selection) {
  const system = byId("confused").selectedIndex;
  const groups = Map.groupBy(
    selection.filter((unit) => !unit.right[system]),
    (unit) => JSON.stringify([unit.source, unit.gold, unit.forms[system]]),
  );
  const frequent = [...groups.values()].sort((a, b) => b.length - a.length).slice(0, CONFUSIONS);
  const rows = frequent.map((group) => {
    const texts = [group[0].source, group[0].gold, group[0].forms[system]].map(visible);
    const ariaLabel = `Show ${count(group.length)} with ${texts[0]} as ${texts[2]}`;
    const button = element("button", { ariaLabel, onclick: () => show(0, group) }, count(group.length));
    return element("tr", {}, ...texts.map((text) => cell(text)), cell(button));
  });
  byId("confusions").tBodies[0].replaceChildren(...rows);
}

function filter() {
  const value = (id) => byId(id).value;
  const [category, alignment, outcomes] = ["category", "alignment", "outcome"].map(value);
  const search = fold(value("search").trim());
  const verdicts = systems.map((_, system) => value(`system-${system}`));
  const selection = units.filter(
    (unit) =>
      (!category || unit.category === category) &&
      (!alignment || unit.alignment === alignment) &&
      (!outcomes || outcomes.includes(unit.outcome)) &&
      verdicts.every((verdict, system) => !verdict || unit.right[system] === (verdict === "right")) &&
      unit.words.includes(search),
  );
  show(0, selection);
  showConfusions(selection);
}

// A spreadsheet must not take it for a formula, or for the start of a quotation.
function tsvCell(value) {
  const text = String(value).replace(/[\t\r\n]/g, " ").replace(/^(?=\s*[=+\-@])/, "'");
  return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
}

function exportFound() {
  const names = systems.flatMap(({ name }) => [name, `${name} right`]);
  const header = ["number", "before", "source", "after", "gold", "category", "alignment", ...names];
  const rows = found.map((unit) => {
    const [before, after] = context(unit);
    const verdicts = unit.forms.flatMap((form, system) => [form, Number(unit.right[system])]);
    // Spreadsheets read 1:1 as a time.
    const alignment = unit.alignment.replace(":", " to ");
    return [unit.at + 1, before, unit.source, after, unit.gold, unit.category, alignment, ...verdicts];
  });
  const lines = [header, ...rows].map((row) => `${row.map(tsvCell).join("\t")}\n`);
  const file = new Blob(["\ufeff", lines.join("")], { type: "text/tab-separated-values" });
  element("a", { href: URL.createObjectURL(file), download: "comparison.tsv" }).click();
}

function addControls() {
  const options = (names) => names.map((name) => new Option(name, name));
  const names = systems.map((system) => system.name);
  byId("category").append(...options(Object.keys(systems[0].categories)));
  byId("alignment").append(...options(Object.keys(systems[0].alignments)));
  byId("confused").append(...options(names));
  byId("confused").selectedIndex = names.includes("full") ? names.indexOf("full") : 0;
  names.forEach((name, system) => {
    const choices = [new Option("any", ""), ...options(["right", "wrong"])];
    byId("clear").before(element("label", {}, name, element("select", { id: `system-${system}` }, ...choices)));
  });
  byId("units").rows[0].append(...[...names, "Kind"].map((name) => element("th", {}, name)));

  byId("filters").oninput = byId("confused").oninput = filter;
  byId("filters").onsubmit = (event) => event.preventDefault();
  // The fields are cleared only after this event.
  byId("filters").onreset = () => setTimeout(filter);
  byId("previous").onclick = () => show(first - PAGE);
  byId("next").onclick = () => show(first + PAGE);
  byId("export").onclick = exportFound;
}

document.title = `${data.title}: comparison of systems`;
byId("summary").textContent = `${data.title}: ${count(units.length)} units in ${count(data.report.segments)} segments`;
byId("figures").textContent = data.figures;
drawChart();
addControls();
filter();
