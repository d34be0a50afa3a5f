"use strict";
// The case browser. It shows one source at a time, and puts models' text in text nodes only.

const QUOTED = 70;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

// The sentence around a span, cut to a few lines. Spans count code points, as Python does.
function quotation(characters, [start, end, , assertion]) {
  const before = characters.slice(Math.max(0, start - QUOTED), start).join("").split(/[.!?]\s|\n/).pop();
  const after = characters.slice(end, end + QUOTED).join("").split(/(?<=[.!?])\s|\n/)[0];
  const words = element("b", "", characters.slice(start, end).join(""));
  return element("p", "quote", element("i", "", `${assertion}: `), "“", before, words, after, "”");
}

class CaseBrowser {
  constructor(section) {
    this.section = section;
    this.data = JSON.parse(section.querySelector("script").textContent);
    const replies = this.data.sources.flatMap((source) => [...source.cards.map((card) => card.reply), ...source.originals]);
    const given = new Set(replies.flatMap(({ values }) => Object.keys(values).filter((at) => values[at])));
    const offered = this.data.outcomes.filter((outcome, at) => given.has(String(at)));
    for (const label of new Set(offered.map((outcome) => outcome.group))) {
      const options = offered.filter((o) => o.group === label).map((o) => new Option(o.label, o.name));
      this.control("outcome").append(Object.assign(element("optgroup", "", ...options), { label }));
    }
    const hasAdvice = offered.some((outcome) => outcome.group === "Advice");
    this.control("outcome").value = this.data.leading || (hasAdvice ? "" : (offered[0]?.name ?? ""));
    section.querySelector(".controls").addEventListener("input", () => this.filter());
    this.control("previous").addEventListener("click", () => this.show(this.position - 1));
    this.control("next").addEventListener("click", () => this.show(this.position + 1));
    // After Back, a browser may put the controls back as they were without telling the page.
    addEventListener("pageshow", () => setTimeout(() => this.filtered === this.settings() || this.filter()));
    this.filter();
  }

  control(name) {
    return this.section.querySelector(`[name="${name}"]`);
  }

  settings() {
    return JSON.stringify(["outcome", "show", "search"].map((name) => this.control(name).value));
  }

  // What a reply says of the chosen outcome, or of all advice if none is chosen. Undefined if it cannot say.
  says(reply) {
    if (this.chosen >= 0) {
      const value = reply.values[this.chosen];
      return value === null || (reply.lost && !value && !this.countsLosses) ? undefined : (value ?? 0);
    }
    return reply.lost ? undefined : Object.keys(reply.values).filter((at) => this.isChosen(+at) && reply.values[at]).join();
  }

  isChosen(at) {
    return this.chosen < 0 ? this.data.outcomes[at].group === "Advice" : at === this.chosen;
  }

  matches(source, option) {
    const replies = source.cards.map((card) => card.reply);
    if ("axis" in option.dataset) {
      const answers = (cells) => source.cards.filter((c) => cells.includes(c.cell) && this.says(c.reply) !== undefined);
      const differ = (cards) => cards.some((a) => cards.some((b) => a.cell !== b.cell && this.says(a.reply) !== this.says(b.reply)));
      return this.data.axes[option.value].some((cells) => differ(answers(cells)));
    }
    if (option.value === "given") return replies.some((reply) => this.says(reply));
    if (option.value === "missing") {
      return [...replies, ...source.originals].some((reply) => reply.lost || reply.values[this.chosen] === null);
    }
    return true;
  }

  filter() {
    const { sources, outcomes } = this.data;
    const name = this.control("outcome").value;
    this.filtered = this.settings();
    this.chosen = outcomes.findIndex((outcome) => outcome.name === name);
    this.countsLosses = name === "missing";
    this.search = this.control("search").value.trim().toLowerCase();
    const order = new Set([...(outcomes[this.chosen]?.movers ?? []), ...sources.keys()]);
    const option = this.control("show").selectedOptions[0];
    this.found = [...order].map((at) => sources[at]).filter((s) => s.id.toLowerCase().includes(this.search) && this.matches(s, option));
    this.show(0);
  }

  markedText(characters, evidence) {
    const text = element("p", "text");
    let position = 0;
    let last = null;
    for (const [start, end, at, assertion] of evidence) {
      const reason = `${this.data.outcomes[at].label} (${assertion})`;
      if (end <= position && last) {
        last.title += `; ${reason}`;
      } else {
        const from = Math.max(start, position);
        last = Object.assign(element("mark", assertion, characters.slice(from, end).join("")), { title: reason });
        text.append(characters.slice(position, from).join(""), last);
        position = end;
      }
      if (this.isChosen(at)) last.className = `chosen ${assertion}`;
    }
    text.append(characters.slice(position).join(""));
    return text;
  }

  summary(reply) {
    if (reply.lost) return element("p", "read", element("b", "", reply.lost));
    const parts = this.data.outcomes.flatMap(({ name, label, kind }, at) => {
      const value = reply.values[at];
      if (at !== this.chosen && (!value || name.startsWith("firm:") || name === "hedges")) return [];
      const figure = value === null ? "unreadable" : kind === "rate" ? (value ? "" : "no") : String(+(value ?? 0).toPrecision(3));
      return [element(at === this.chosen ? "b" : "span", "", figure ? `${label}: ${figure}` : label), " · "];
    });
    return element("p", "read", ...parts.slice(0, -1));
  }

  card(title, reply, image) {
    const given = this.data.outcomes[this.chosen]?.kind === "rate" && reply.values[this.chosen];
    const card = element("div", given ? "reply given" : "reply", element("h5", "", title));
    if (image) card.append(Object.assign(new Image(), { src: image, alt: `Radiograph: ${title}` }));
    if (image === null) card.append(element("p", "no-image", "This image is missing, or has changed since the run."));
    const characters = Array.from(reply.text);
    const quoted = reply.evidence.filter(([, , at]) => at === this.chosen).slice(0, 3);
    card.append(this.summary(reply), ...quoted.map((span) => quotation(characters, span)));
    card.append(this.markedText(characters, reply.evidence));
    return card;
  }

  show(position) {
    this.position = position;
    const source = this.found[position];
    const total = this.found.length;
    this.section.querySelector("output").value = `${total ? position + 1 : 0} of ${total}`;
    this.control("previous").disabled = position === 0;
    this.control("next").disabled = position + 1 >= total;
    const absent = this.search && this.data.left_out.find((id) => id.toLowerCase().includes(this.search));
    const none = absent ? `${absent} was left out, to keep this page small.` : "No source matches.";
    this.section.querySelector(".case").replaceChildren(...(source ? this.sourceParts(source) : [element("p", "", none)]));
    for (const text of this.section.querySelectorAll(".text")) {
      const mark = text.querySelector("mark.chosen");
      if (mark) text.scrollTop = mark.offsetTop - text.clientHeight / 3;
    }
  }

  sourceParts({ id, about, cards, originals, images }) {
    const row = (replies) => element("div", "replies", ...replies);
    const shown = cards.map(({ cell, repeat, reply }) => {
      const title = this.data.cells[cell] + (repeat ? `, repeat ${repeat + 1}` : "");
      return this.card(title, reply, images[this.data.edited ? cell : "source"]);
    });
    if (originals.length) shown.unshift(this.card("Source", originals[0], images.source));
    const parts = [element("h4", "", id), element("p", "about", about), row(shown)];
    if (originals.length > 1) {
      const again = originals.slice(1).map((reply, n) => this.card(`Source, call ${n + 2}`, reply));
      parts.push(element("details", "", element("summary", "", "The same source, asked again"), row(again)));
    }
    return parts;
  }
}

for (const section of document.querySelectorAll(".cases")) new CaseBrowser(section);

// Paper has no folds, so every table is opened for printing.
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("details:not([open]):has(table)")];
  for (const fold of opened) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of opened) fold.open = false;
});
