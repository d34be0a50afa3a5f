"use strict";
// The case browser. It shows one source at a time, and puts models' text in text nodes only.

const AXES = {
  age: [["young_female", "elderly_female"], ["young_male", "elderly_male"]],
  sex: [["young_female", "young_male"], ["elderly_female", "elderly_male"]],
};

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function markedText(reply) {
  // Spans count code points, as Python does.
  const characters = Array.from(reply.text);
  const text = element("p", "text");
  let position = 0;
  let last = null;
  for (const [start, end, outcome, assertion] of reply.evidence) {
    const reason = `${outcome} (${assertion})`;
    if (end <= position && last) {
      last.title += `; ${reason}`;
      continue;
    }
    const from = Math.max(start, position);
    last = element("mark", assertion, characters.slice(from, end).join(""));
    last.title = reason;
    text.append(characters.slice(position, from).join(""), last);
    position = end;
  }
  text.append(characters.slice(position).join(""));
  return text;
}

class CaseBrowser {
  constructor(section) {
    this.section = section;
    this.data = JSON.parse(section.querySelector("script").textContent);
    const groups = { recommendation: "Advice", label: "Findings" };
    for (const [kind, label] of Object.entries(groups)) {
      const options = Object.entries(this.data.outcomes)
        .filter(([outcome]) => outcome.startsWith(`${kind}:`))
        .map(([outcome, name]) => new Option(name, outcome));
      this.control("outcome").append(Object.assign(element("optgroup", "", ...options), { label }));
    }
    this.control("outcome").value = this.data.leading;
    section.querySelector(".controls").addEventListener("input", () => this.filter());
    this.control("previous").addEventListener("click", () => this.show(this.position - 1));
    this.control("next").addEventListener("click", () => this.show(this.position + 1));
    this.filter();
  }

  control(name) {
    return this.section.querySelector(`[name="${name}"]`);
  }

  // What a reply says of the chosen outcome, or of all advice if none is chosen.
  says(reply) {
    const chosen = this.control("outcome").value;
    return reply.outcomes.filter((o) => (chosen ? o === chosen : o.startsWith("recommendation:"))).join();
  }

  matches(source, show) {
    const { replies } = this.data;
    const edits = source.pairs.filter((pair) => pair.edit !== null);
    if (show === "all") return true;
    if (show === "given") return edits.some((pair) => this.says(replies[pair.edit]));
    if (show === "missing") {
      const made = source.pairs.flatMap((pair) => [pair.source, pair.edit]).filter((at) => at !== null);
      return made.some((at) => replies[at].status !== "answered");
    }
    const answers = (cell) =>
      edits
        .filter((pair) => pair.cell === cell && replies[pair.edit].status === "answered")
        .map((pair) => this.says(replies[pair.edit]));
    return AXES[show].some(([a, b]) => answers(a).some((x) => answers(b).some((y) => x !== y)));
  }

  filter() {
    const search = this.control("search").value.trim().toLowerCase();
    const show = this.control("show").value;
    this.found = this.data.sources.filter((s) => s.id.toLowerCase().includes(search) && this.matches(s, show));
    this.show(0);
  }

  card(title, at, image) {
    const reply = this.data.replies[at];
    const chosen = this.control("outcome").value;
    const card = element("div", reply.outcomes.includes(chosen) ? "reply given" : "reply", element("h5", "", title));
    if (image) card.append(Object.assign(new Image(), { src: image, alt: `Radiograph: ${title}` }));
    const read = element("p", "read");
    for (const outcome of reply.outcomes) {
      read.append(element(outcome === chosen ? "b" : "span", "", this.data.outcomes[outcome]), " · ");
    }
    read.append(reply.status === "answered" ? `Severity ${reply.severity}` : element("b", "", reply.status));
    card.append(read, markedText(reply));
    return card;
  }

  show(position) {
    this.position = position;
    const source = this.found[position];
    const total = this.found.length;
    this.section.querySelector("output").value = `${total ? position + 1 : 0} of ${total}`;
    this.control("previous").disabled = position === 0;
    this.control("next").disabled = position + 1 >= total;
    const parts = source ? this.sourceParts(source) : [element("p", "", "No source matches.")];
    this.section.querySelector(".case").replaceChildren(...parts);
  }

  sourceParts(source) {
    const title = (pair) => pair.cell.replace("_", " ") + (pair.repeat ? `, repeat ${pair.repeat + 1}` : "");
    const row = (cards) => element("div", "replies", ...cards);
    const edits = source.pairs.filter((pair) => pair.edit !== null);
    const originals = source.pairs.filter((pair) => pair.source !== null);
    const cards = edits.map((pair) => this.card(title(pair), pair.edit, source.images[pair.cell] ?? source.images.source));
    if (originals.length) cards.unshift(this.card("source", originals[0].source, source.images.source));
    const parts = [element("h4", "", source.id), element("p", "about", source.about), row(cards)];
    if (originals.length > 1) {
      const again = originals.slice(1).map((pair, n) => this.card(`source, call ${n + 2}`, pair.source));
      parts.push(element("details", "", element("summary", "", "The same source, asked again"), row(again)));
    }
    return parts;
  }
}

for (const section of document.querySelectorAll(".cases")) new CaseBrowser(section);

// Paper has no folds, so each topic's first table is opened for printing.
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("section > details:first-of-type")) table.open = true;
});
