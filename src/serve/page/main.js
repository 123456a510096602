// What the page does on each click and key.

import { Review } from "./review.js";
import { element, formButton, heatMap, paintUnit, percent, segmentRow } from "./view.js";

const LARGEST_FILE = 32 << 20;
const CATEGORIES = { unique: "seen with one form", ambiguous: "seen with several forms", new: "new" };
const $ = (id) => document.getElementById(id);

let model, review, current, page, threshold;
const buttons = new Map();

function say(text, isError = false) {
  $("message").textContent = text;
  $("message").classList.toggle("error", isError);
}
addEventListener("error", (event) => say(event.message, true));
addEventListener("unhandledrejection", (event) => say(event.reason.message, true));

async function ask(route, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(route, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server doesn't answer. Your decisions are kept.")));
  $("login").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function connect() {
  model = await (await ask("v1/model")).json();
  const formats = model.formats.map((name) => element("option", {}, name));
  $("format").replaceChildren($("format").firstChild, ...formats);
}

// The start page

async function open(file, encoding) {
  if (file.size > LARGEST_FILE) throw new Error("The file is larger than the limit of 32 MiB.");
  say("Normalizing …");
  const url = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  const words = $("options").value.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const options = words.map((word) => word.replaceAll('"', ""));
  const from = $("format").value || null;
  const content = url.split(",")[1] ?? "";
  const upload = { name: file.name, content, from, encoding: encoding || null, options };
  const { results } = await (await ask("v1/file/read", upload)).json();
  if (!results.some((result) => result.text.trim())) throw new Error("There is no text.");
  location.hash = await Review.add(upload, results);
  // They were meant for this file, and would misread the next.
  $("format").value = $("encoding").value = $("options").value = "";
}

async function listSaved() {
  const row = (key) => {
    const forget = async () => {
      if (!confirm(`Forget ${key[1]} and its corrections?`)) return;
      await Review.forget(key);
      await listSaved();
    };
    return element(
      "li",
      { className: "row" },
      element("a", { href: `#${key[0]}` }, key[1]),
      element("time", {}, new Date(key[0]).toLocaleString()),
      element("button", { onclick: forget }, "Forget"),
    );
  };
  const keys = await Review.list();
  $("saved-title").hidden = !keys.length;
  $("saved").replaceChildren(...keys.map(row));
}

// The review

const isDoubtful = (unit) => !unit.decided && 100 * unit.confidence < threshold;
const tidy = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();
// A NOTAM's edit may include the space beside it, which a typed form needs too.
function typed() {
  const [form, { source }] = [tidy($("form").value), current];
  const space = (edge) => (form && edge.test(source) ? " " : "");
  return form === tidy(source) && !/\p{Cc}/u.test(source) ? source : space(/^\s/) + form + space(/\s$/);
}
const formsOf = (unit) => [unit, ...unit.alternatives];
const alike = (unit) =>
  review.units.filter((it) => it.source === unit.source && !it.decided && it !== unit);

function paint() {
  buttons.forEach((button, unit) => paintUnit(button, unit, isDoubtful(unit), unit === current));
  const [doubtful, corrected] = [review.units.filter(isDoubtful), review.corrected()];
  $("progress").textContent = `${doubtful.length} doubtful, ${corrected.length} corrected`;
}

function showPage(number) {
  page = number;
  buttons.clear();
  const register = (unit, button) => {
    buttons.set(unit, button);
    button.onclick = () => select(unit);
  };
  const rows = review.pages[page].map((at) => segmentRow(review.results[at], at, register));
  $("segments").replaceChildren(...rows);
  $("pager").hidden = review.pages.length < 2;
  $("page").textContent = `page ${page + 1} of ${review.pages.length}`;
  $("previous").disabled = page === 0;
  $("next").disabled = page === review.pages.length - 1;
}

function turn(number) {
  showPage(number);
  select(buttons.keys().next().value);
}

// It is asked for only where the reviewer stays for a moment.
async function showAttention(unit) {
  const { source, form, segment, start } = unit;
  const { text } = review.results[segment];
  const question = model?.notam ? { text, at: start } : { source, normalized: form };
  const isWanted = () => unit === current && unit.form === form;
  $("attention").replaceChildren();
  await new Promise((resolve) => setTimeout(resolve, 100));
  if (!model?.attention || !(form || model.notam) || !isWanted()) return;
  const shown = await ask("v1/attention", question).then(
    async (response) => heatMap(await response.json()),
    (error) => `No heat map: ${error.message}`,
  );
  if (isWanted()) $("attention").replaceChildren(shown);
}

function select(unit) {
  current = unit;
  $("detail").hidden = !unit;
  if (unit && unit.page !== page) showPage(unit.page);
  paint();
  if (!unit) return;
  buttons.get(unit).focus({ preventScroll: true });
  buttons.get(unit).scrollIntoView({ block: "nearest" });
  $("source").textContent = unit.source;
  const edit = review.results[unit.segment].edits?.find((it) => it.start === unit.start && it.end === unit.end);
  $("facts").textContent = `${edit?.kind ?? CATEGORIES[unit.category]}, ${percent(unit.confidence)} sure`;
  const choice = (form, index) =>
    formButton(form, index, form.normalized === unit.form, () => decide(form.normalized));
  $("forms").replaceChildren(...formsOf(unit).map(choice));
  $("form").value = unit.form;
  const others = alike(unit).length;
  $("everywhere").hidden = !others;
  $("everywhere").textContent = `Use this form here and in ${others} more`;
  showAttention(unit);
  review.place = { at: unit.at, threshold };
}

function decide(form) {
  review.decide(current, form);
  select(current);
}

// Goes round the end of the file.
function step(direction, isWanted) {
  const count = review.units.length;
  for (let distance = 1; distance < count; distance++) {
    const unit = review.units[(current.at + direction * distance + count) % count];
    if (isWanted(unit)) return select(unit);
  }
  select(current);
}

function accept(form) {
  review.decide(current, form);
  step(1, isDoubtful);
}

const KEYS = {
  arrowdown: () => step(1, isDoubtful),
  arrowup: () => step(-1, isDoubtful),
  arrowright: () => step(1, () => true),
  arrowleft: () => step(-1, () => true),
  enter: () => accept(current.form),
  e: () => ($("form").focus(), $("form").select()),
  u: () => decide(null),
};

addEventListener("keydown", (event) => {
  if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return select(current);
  const busy = event.key === "Enter" ? "input, a, button:not(.unit)" : "input";
  if (event.target.matches(busy)) return;
  const picked = formsOf(current)[Number(event.key) - 1];
  const action = picked ? () => decide(picked.normalized) : KEYS[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

function save(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say("");
}

function savePairs({ pairs, note }, kind, ifEmpty) {
  if (pairs) save(pairs, review.upload.name.replace(/(\.[^.]*)?$/, `.${kind}.tsv`));
  say(pairs ? note : `${ifEmpty} ${note}`.trim());
}

async function route() {
  const id = Number(location.hash.slice(1));
  review = id ? await Review.open(id) : undefined;
  current = page = undefined;
  $("start").hidden = Boolean(review);
  $("review").hidden = $("downloads").hidden = !review;
  $("title").textContent = review?.upload.name ?? "";
  say("");
  if (!review) return listSaved();
  $("threshold").value = threshold = review.place.threshold;
  showPage(0);
  select(review.units[review.place.at] ?? review.units.find(isDoubtful) ?? review.units[0]);
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  say("");
  connect();
};
$("normalize").onclick = () => {
  $("normalize").disabled = true;
  open(new File([$("text").value], "pasted.txt")).finally(() => ($("normalize").disabled = false));
};
$("file").onchange = () => {
  const [file] = $("file").files;
  $("file").value = "";
  if (file) open(file, $("encoding").value);
};
$("threshold").oninput = () => {
  threshold = Number($("threshold").value);
  review.place = { at: current?.at, threshold };
  paint();
};
$("previous").onclick = () => turn(page - 1);
$("next").onclick = () => turn(page + 1);
$("edit").onsubmit = (event) => {
  event.preventDefault();
  accept(typed());
};
$("everywhere").onclick = () => {
  const form = typed();
  alike(current).forEach((unit) => review.decide(unit, form));
  decide(form);
};
$("get-result").onclick = async () => {
  const { upload } = review;
  const corrections = review.corrected().map(({ segment, index, source, form }) => {
    return { segment, unit: index, source, normalized: form };
  });
  const response = await ask("v1/file/write", { ...upload, corrections, shown: review.shown() });
  // A zipped chat comes back as text.
  const name = upload.name.replace(/\.zip$/i, ".txt");
  save(await response.blob(), name.replace(/(\.[^.]*)?$/, ".normalized$1"));
};
$("get-corrections").onclick = () =>
  savePairs(review.overrides(), "corrections", "Nothing is corrected yet.");
$("get-pairs").onclick = () =>
  savePairs(review.trainingPairs(isDoubtful), "train", "No message is finished yet.");
addEventListener("hashchange", route);
// Another tab has decided something.
addEventListener("storage", (event) => {
  if (!review || event.key?.endsWith("/place")) return;
  review.recall();
  paint();
});

await connect().then(route, (error) => route().then(() => say(error.message, true)));
