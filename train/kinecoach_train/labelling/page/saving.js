// Keeping changes until the server has them. A change has any of add, remove, person and is_empty.
const RETRY = 1500; // milliseconds
const GIVE_UP = 20000; // milliseconds for one request

const isSame = (one, other) => one[0].toLowerCase() === other[0].toLowerCase() && Math.abs(one[1] - other[1]) < 0.002;

function applied(entry, { add = [], remove = [], person = entry.person, is_empty = entry.is_empty }) {
  const kept = entry.marks.filter((mark) => ![...remove, ...add].some((one) => isSame(one, mark)));
  const marks = [...kept, ...add];
  return { person, marks, is_empty: is_empty && !marks.length };
}

export class Saver {
  waiting = new Map(); // by recording, the changes that the table does not have yet
  failure = ""; // why, if saving them has failed
  #stored = new Map(); // by recording, its entry as the table last had it
  #isBusy = false;

  // `request` calls the server, and `report` is called after each try with the recording's name.
  constructor(request, report) {
    Object.assign(this, { request, report });
  }

  loaded(name, entry) {
    this.#stored.set(name, entry);
  }

  entry(name) {
    return (this.waiting.get(name) ?? []).reduce(applied, this.#stored.get(name));
  }

  change(name, change) {
    this.waiting.set(name, [...(this.waiting.get(name) ?? []), change]);
    this.sending = this.#isBusy ? this.sending : this.#send();
  }

  // One try for each recording, so that one that is refused does not hold up the others.
  async #send() {
    this.#isBusy = true;
    const failed = new Set();
    for (let name; (name = [...this.waiting.keys()].find((one) => !failed.has(one))); ) {
      const changes = this.waiting.get(name);
      try {
        const options = { method: "PUT", body: JSON.stringify(changes), signal: AbortSignal.timeout(GIVE_UP) };
        this.loaded(name, await this.request("marks", name, options));
        const later = this.waiting.get(name).slice(changes.length);
        if (later.length) this.waiting.set(name, later);
        else this.waiting.delete(name);
        if (!failed.size) this.failure = "";
      } catch (error) {
        failed.add(name);
        this.failure = error.message;
      }
      this.report(name);
    }
    this.#isBusy = false;
    clearTimeout(this.timer);
    if (failed.size) this.timer = setTimeout(() => this.#isBusy || this.#send(), RETRY);
  }
}
