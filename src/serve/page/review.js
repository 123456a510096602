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

  // Each is a segment of its own, or an empty form would join it to an unrelated one.
  overrides() {
    return this.corrected()
      .filter((unit) => unit.source.trim())
      .map((unit) => lines([unit]))
      .join("\n");
  }

  // The segments that have a decision and no doubt left.
  trainingPairs(isDoubtful) {
    return this.results
      .filter(({ units }) => units.some((unit) => unit.decided) && !units.some(isDoubtful))
      .map(({ units }) => lines(units.filter((unit) => unit.source.trim())))
      .join("\n");
  }
}
