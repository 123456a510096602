// A file under review, and how the browser keeps it: the file and its results in IndexedDB, and
// each decision in localStorage, which has it as soon as it is made.

// The units on a page, unless one segment has more.
const PAGE = 2000;

function inDatabase(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("normwerk");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode);
      const request = act(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

const lines = (units) =>
  units.map((unit) => `${unit.source.replace(/[\t\r\n]+/g, " ")}\t${unit.form}\n`).join("");

export class Review {
  // Each as [the time when it was opened, its name], the latest first.
  static async list() {
    return (await inDatabase("readonly", (files) => files.getAllKeys())).reverse();
  }

  static async add(upload, results) {
    const key = [Date.now(), upload.name];
    await inDatabase("readwrite", (files) => files.add({ upload, results }, key));
    return key[0];
  }

  static async open(id) {
    const range = IDBKeyRange.bound([id], [id + 1]);
    const saved = await inDatabase("readonly", (files) => files.get(range));
    return saved && new Review(id, saved.upload, saved.results);
  }

  static async forget(key) {
    await inDatabase("readwrite", (files) => files.delete(key));
    Object.keys(localStorage)
      .filter((name) => name.startsWith(`normwerk/${key[0]}/`))
      .forEach((name) => localStorage.removeItem(name));
  }

  constructor(id, upload, results) {
    Object.assign(this, { upload, results, prefix: `normwerk/${id}/`, units: [], pages: [] });
    let room = 0;
    results.forEach((result, segment) => {
      if (room <= 0) {
        this.pages.push([]);
        room = PAGE;
      }
      room -= result.units.length + 1;
      this.pages.at(-1).push(segment);
      result.units.forEach((unit, index) => {
        Object.assign(unit, { segment, index, at: this.units.length, page: this.pages.length - 1 });
        this.units.push(unit);
      });
    });
    this.recall();
  }

  recall() {
    for (const unit of this.units) {
      const form = localStorage.getItem(this.prefix + unit.at);
      Object.assign(unit, { decided: form !== null, form: form ?? unit.normalized });
    }
  }

  // Null takes the decision back.
  decide(unit, form) {
    if (form === null) localStorage.removeItem(this.prefix + unit.at);
    else localStorage.setItem(this.prefix + unit.at, form);
    Object.assign(unit, { decided: form !== null, form: form ?? unit.normalized });
  }

  // Where the reviewer is, and the confidence in percent below which a unit is doubtful.
  get place() {
    return JSON.parse(localStorage.getItem(`${this.prefix}place`)) ?? { at: null, threshold: 90 };
  }

  set place(place) {
    localStorage.setItem(`${this.prefix}place`, JSON.stringify(place));
  }

  corrected() {
    return this.units.filter((unit) => unit.form !== unit.normalized);
  }

  // The units as the model gave them. The server's model may be another by now.
  shown() {
    const row = (it) => [it.start, it.end, it.normalized, it.confidence, it.category];
    return this.results.map(({ text, units }) => ({ text, units: units.map(row) }));
  }

  // A correction and the dropped units after it are one rule. A source that got several forms makes
  // none, since a rule applies everywhere.
  overrides() {
    const rules = [];
    let last;
    for (const unit of this.corrected().filter((it) => it.source.trim())) {
      const joins = !unit.form && last?.segment === unit.segment && last.at + 1 === unit.at;
      if (joins) rules.at(-1).source += (last.end < unit.start ? " " : "") + unit.source;
      else rules.push({ source: unit.source, form: unit.form });
      last = unit;
    }
    const groups = [...Map.groupBy(rules, (rule) => rule.source).values()];
    const decided = Map.groupBy(this.units.filter((it) => it.decided), (it) => it.source);
    const agree = ([first, ...rest]) =>
      [...rest, ...(decided.get(first.source) ?? [])].every((it) => it.form === first.form);
    const torn = groups.filter((group) => !agree(group)).map((group) => group[0].source);
    return {
      pairs: groups.filter(agree).map((group) => lines([group[0]])).join("\n"),
      note: torn.length ? `Left out, as you gave them several forms: ${torn.join(", ")}` : "",
    };
  }

  // The segments that have a decision and no doubt left.
  trainingPairs(isDoubtful) {
    const begun = this.results.filter(({ units }) => units.some((unit) => unit.decided));
    const finished = begun.filter(({ units }) => !units.some(isDoubtful));
    const [doubtful, untouched] = [begun.length - finished.length, this.results.length - begun.length];
    return {
      pairs: finished.map(({ units }) => lines(units.filter((unit) => unit.source.trim()))).join("\n"),
      note: doubtful + untouched
        ? `Messages left out: ${doubtful} with doubtful words, ${untouched} without a decision.`
        : "",
    };
  }
}
