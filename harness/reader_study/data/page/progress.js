"use strict";

/** A reader's answers: kept in the browser after every change, and exported as a file. */
class Progress {
  constructor(packet, onUnsaved) {
    this.packet = packet;
    this.onUnsaved = onUnsaved;
    this.storageKey = `spinefairbench:${packet.study_id}:${packet.name}`;
    this.position = 0;
    // By case number: {answers: {question: option}, note, answered_at}.
    this.cases = {};
    // True while the browser refuses to store what the reader has entered.
    this.atRisk = false;
    Object.assign(this, this.stored());
  }

  stored() {
    try {
      return JSON.parse(localStorage.getItem(this.storageKey)) ?? {};
    } catch {
      return {};
    }
  }

  /** Take up what another tab has saved, so that this one never writes over it. */
  refresh() {
    if (!this.atRisk) this.cases = this.stored().cases ?? this.cases;
  }

  save() {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify({ position: this.position, cases: this.cases }));
      this.atRisk = false;
    } catch {
      this.atRisk = true;
      this.onUnsaved();
    }
  }

  at(position) {
    return this.cases[position + 1] ?? { answers: {}, note: "", answered_at: null };
  }

  update(change) {
    this.refresh();
    const current = this.at(this.position);
    this.cases[this.position + 1] = { ...current, ...change(current) };
    this.save();
  }

  answer(question, option) {
    const now = new Date().toISOString();
    this.update(({ answers }) => ({ answers: { ...answers, [question]: option }, answered_at: now }));
  }

  annotate(note) {
    this.update(() => ({ note }));
  }

  moveTo(position) {
    this.refresh();
    this.position = position;
    this.save();
  }

  /** The index of a case's first unanswered question, or -1. */
  firstOpenQuestion(position) {
    const { answers } = this.at(position);
    return this.packet.questions.findIndex(({ id }) => !(id in answers));
  }

  unfinished() {
    return [...this.packet.items.keys()].filter((position) => this.firstOpenQuestion(position) >= 0);
  }

  /** Download the answers, and return the file's name. */
  export() {
    this.refresh();
    const { answers_version, study_id, name } = this.packet;
    const content = { schema_version: answers_version, study_id, packet: name, cases: this.cases };
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 2)], { type: "application/json" }));
    link.download = `answers-${name}${this.unfinished().length ? "-partial" : ""}.json`;
    link.click();
    return link.download;
  }

  /** Add the answers of an exported file. Where both have a case, the later answer stands. */
  import(text) {
    const file = JSON.parse(text);
    if (file.study_id !== this.packet.study_id) throw new Error("it is not from this study");
    if (file.packet !== this.packet.name) throw new Error(`it belongs to ${file.packet}`);
    const cases = Object.entries(file.cases);
    if (!cases.every(([, entry]) => entry?.answers instanceof Object)) throw new Error("it is damaged");
    this.refresh();
    for (const [number, entry] of cases) {
      if ((entry.answered_at ?? "") >= (this.cases[number]?.answered_at ?? "")) this.cases[number] = entry;
    }
    this.save();
  }
}
