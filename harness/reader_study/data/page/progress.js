"use strict";

/** A reader's answers: kept in the browser after every change, and exported as a file. */
class Progress {
  constructor(packet, onUnsaved) {
    this.packet = packet;
    this.onUnsaved = onUnsaved;
    this.storageKey = `spinefairbench:${packet.study_id}:${packet.name}`;
    this.position = 0;
    // By case number: {answers: {question: option}, note, answered_at, times: {question: when answered}}.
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
    this.update((entry) => ({
      answers: { ...entry.answers, [question]: option },
      answered_at: now,
      times: { ...Progress.timesOf(entry), [question]: now },
    }));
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
    const exported_at = new Date().toISOString();
    const content = { schema_version: answers_version, study_id, packet: name, exported_at, cases: this.cases };
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 2)], { type: "application/json" }));
    link.download = `answers-${name}${this.unfinished().length ? "-partial" : ""}.json`;
    link.click();
    return link.download;
  }

  /** When each question was answered. An older file has one time for the whole case. */
  static timesOf({ answers, answered_at, times }) {
    return Object.fromEntries(Object.keys(answers).map((id) => [id, times?.[id] ?? answered_at ?? ""]));
  }

  /** Question by question, the later answer stands. No word of either note is lost. */
  static merged(ours, theirs) {
    const [answers, times] = [{ ...ours.answers }, Progress.timesOf(ours)];
    for (const [id, time] of Object.entries(Progress.timesOf(theirs))) {
      if (!(id in answers) || time > times[id]) [answers[id], times[id]] = [theirs.answers[id], time];
    }
    const [shorter, longer] = [ours.note ?? "", theirs.note ?? ""].sort((a, b) => a.length - b.length);
    const note = longer.includes(shorter) ? longer : `${theirs.note}\n${ours.note}`;
    return { answers, note, answered_at: Object.values(times).sort().at(-1) || null, times };
  }

  /** Whether a case is as this page writes one, so that the analysis will take it. */
  isSound(number, entry) {
    const isObject = (value) => value?.constructor === Object;
    const isTime = (time) => !time || /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(time);
    const isAnswer = ([id, given]) =>
      this.packet.questions.find((question) => question.id === id)?.options.some(({ value }) => value === given);
    if (!/^[1-9]\d*$/.test(number) || number > this.packet.items.length || !isObject(entry)) return false;
    const { answers, note = "", answered_at, times = {}, ...strays } = entry;
    return (
      isObject(answers) &&
      Object.entries(answers).every(isAnswer) &&
      typeof note === "string" &&
      isObject(times) &&
      [answered_at, ...Object.values(times)].every(isTime) &&
      !Object.keys(strays).length
    );
  }

  /** The cases of an exported file. A fault is thrown in the reader's words, with its cure. */
  checked(text) {
    const again = "Export it again from the browser where you read, or choose an earlier export.";
    let file;
    try {
      file = JSON.parse(text);
    } catch {
      throw new Error(`It is cut off or damaged. ${again}`);
    }
    const { answers_version, study_id, name, noun } = this.packet;
    const yours = `Choose a file whose name begins answers-${name}.`;
    if (file?.schema_version !== answers_version) throw new Error(`It is not an export of this page. ${yours}`);
    if (file.study_id !== study_id) throw new Error(`It is from another study, or damaged. ${yours}`);
    if (file.packet !== name) throw new Error(`It belongs to ${file.packet}. ${yours}`);
    if (file.cases?.constructor !== Object) throw new Error(`It is damaged. ${again}`);
    const cases = Object.entries(file.cases);
    const damaged = cases.find(([number, entry]) => !this.isSound(number, entry));
    if (damaged) throw new Error(`It is damaged at ${noun} ${damaged[0].slice(0, 20)}. ${again}`);
    return cases;
  }

  /** Merge an exported file, whole or not at all. Returns the numbers of the cases whose answers clashed. */
  import(text) {
    const cases = this.checked(text);
    this.refresh();
    const clashes = [];
    for (const [number, theirs] of cases) {
      const ours = this.at(number - 1);
      const differs = ([id, given]) => (ours.answers[id] ?? given) !== given;
      if (Object.entries(theirs.answers).some(differs)) clashes.push(number);
      this.cases[number] = Progress.merged(ours, theirs);
    }
    this.save();
    return clashes;
  }
}
