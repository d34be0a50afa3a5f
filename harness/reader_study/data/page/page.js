"use strict";

// The questions, the keyboard and the way through the cases. PACKET, from packet.js, describes them.

const byId = (id) => document.getElementById(id);
const warn = (text) => (byId("warning").textContent = text);
const say = (text) => (byId("status").textContent = text);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const progress = new Progress(PACKET, () =>
  warn("This browser is not saving your progress. Export your answers before you close the tab."),
);
const viewer = new Viewer();
// The question that the number keys answer; one past the last when the case is done.
let marked = 0;
// Settles once the case's images have loaded, or failed to. Until then, what the reader does waits in `queue`.
let loading = null;
let queue = Promise.resolve();
const inTurn = (action) => (queue = queue.then(() => loading).then(action).catch(reportError));
const isUnreadable = () => byId("questions").disabled;

function makeQuestion(question, index) {
  const options = question.options.map(({ value, label }, place) => {
    const input = make("input", { type: "radio", name: question.id, value });
    input.addEventListener("click", () => inTurn(() => answer(index, place)));
    input.addEventListener("focus", () => mark(index));
    const key = label === String(place + 1) ? [] : [make("kbd", { ariaHidden: "true" }, place + 1)];
    return make("label", { className: "option" }, input, ...key, label);
  });
  const long = question.options.map(({ label }) => label).join("").length > 30;
  const group = make(
    "div",
    { className: "question" },
    make("p", {}, question.text),
    make("div", { className: long ? "options long" : "options" }, ...options),
  );
  group.setAttribute("role", "radiogroup");
  group.setAttribute("aria-label", question.text);
  return group;
}

function mark(index) {
  marked = Math.min(Math.max(index, 0), PACKET.questions.length);
  const groups = [...byId("questions").children];
  groups.forEach((group, place) => group.classList.toggle("marked", place === marked));
  groups[marked]?.scrollIntoView({ block: "nearest" });
}

function answer(index, place) {
  const question = PACKET.questions[index];
  if (!question?.options[place] || isUnreadable()) return showAnswers();
  progress.answer(question.id, question.options[place].value);
  say("");
  showAnswers();
  mark(index + 1);
}

function showAnswers() {
  const { answers, note } = progress.at(progress.position);
  for (const input of byId("questions").querySelectorAll("input")) {
    input.checked = answers[input.name] === input.value;
  }
  byId("note").value = note;
  const total = PACKET.items.length;
  const done = total - progress.unfinished().length;
  Object.assign(byId("bar"), { max: total, value: done });
  byId("count").textContent = `${done} of ${total} answered`;
}

function showCase(position) {
  const item = PACKET.items[position];
  if (!item) return;
  progress.moveTo(position);
  loading = viewer.show(item).then((missing) => {
    loading = null;
    byId("questions").disabled = missing.length > 0;
    byId("missing").textContent = missing.length
      ? `This ${PACKET.noun} cannot be answered: ${missing.join(" and ")} did not load. ` +
        "Copy or extract the whole folder again, or skip it for now."
      : "";
  });
  const noun = PACKET.noun[0].toUpperCase() + PACKET.noun.slice(1);
  byId("position").textContent = `${noun} ${position + 1} of ${PACKET.items.length}`;
  byId("facts").replaceChildren(
    ...item.facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]),
  );
  byId("previous").disabled = position === 0;
  byId("skip").disabled = position === PACKET.items.length - 1;
  say("");
  showAnswers();
  // A stray number key must not change a case that is already done.
  const open = progress.firstOpenQuestion(position);
  mark(open < 0 ? PACKET.questions.length : open);
}

function goOn() {
  const open = progress.firstOpenQuestion(progress.position);
  const left = progress.unfinished();
  if (open >= 0 && !isUnreadable()) {
    mark(open);
    say("Answer the marked question, or skip for now.");
  } else if (left.length) {
    showCase(left.find((position) => position > progress.position) ?? left[0]);
  } else {
    byId("finished").showModal();
  }
}

function exportAnswers() {
  const name = progress.export();
  const left = progress.unfinished().length;
  say(`Exported ${name} to your downloads. ${left ? `${left} still to answer.` : "Please return that file."}`);
}

async function importAnswers() {
  const [file] = byId("file").files;
  try {
    const clashes = progress.import(await file.text());
    byId("welcome").close();
    showCase(progress.unfinished()[0] ?? 0);
    const listed = clashes.slice(0, 10).join(", ") + (clashes.length > 10 ? " and more" : "");
    const kept = listed && ` Where it differed from this browser (${PACKET.noun} ${listed}), the later answer stands.`;
    say(`Loaded ${file.name}.${kept}`);
  } catch (error) {
    byId("refusal").textContent = `${file.name} was not loaded, and nothing has changed. ${error.message}`;
    byId("refusal").scrollIntoView({ block: "nearest" });
  }
  byId("file").value = "";
}

function jump(event) {
  event.preventDefault();
  const position = byId("number").valueAsNumber - 1;
  event.target.reset();
  document.activeElement.blur();
  inTurn(() => showCase(position));
}

const TYPED_IN = "textarea, #number";
const PAN_PIXELS = 60;
const SHORTCUTS = {
  enter: goOn,
  arrowleft: () => showCase(progress.position - 1),
  arrowright: () => showCase(progress.position + 1),
  arrowup: () => mark(marked - 1),
  arrowdown: () => mark(marked + 1),
  "+": () => viewer.zoomBy(1.25),
  "=": () => viewer.zoomBy(1.25),
  "-": () => viewer.zoomBy(1 / 1.25),
  w: () => viewer.panBy(0, PAN_PIXELS),
  a: () => viewer.panBy(PAN_PIXELS, 0),
  s: () => viewer.panBy(0, -PAN_PIXELS),
  d: () => viewer.panBy(-PAN_PIXELS, 0),
  b: (event) => viewer.scale("brightness", event.shiftKey ? 1 / 1.1 : 1.1),
  c: (event) => viewer.scale("contrast", event.shiftKey ? 1 / 1.1 : 1.1),
  i: () => viewer.invert(),
  r: () => viewer.reset(),
  g: () => byId("number").focus(),
  h: () => byId("welcome").showModal(),
};

/** Whether the focused control has its own use for this key. */
function belongsToControl({ target, key }) {
  // A dialog's button keeps the focus for a moment after the dialog has closed.
  if (target.closest("dialog")) return false;
  if (target.matches("button")) return key === "Enter";
  if (target.matches("[type=range]")) return key.startsWith("Arrow");
  return target.matches(TYPED_IN);
}

function onKey(event) {
  // Held down, Enter would press a button again and again.
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") event.target.blur();
  if (belongsToControl(event)) return;
  if (/^[1-9]$/.test(event.key)) {
    // A key held down would answer every question alike.
    if (!event.repeat) inTurn(() => answer(marked, Number(event.key) - 1));
  } else if (Object.hasOwn(SHORTCUTS, event.key.toLowerCase())) {
    if (!(event.repeat && loading)) inTurn(() => SHORTCUTS[event.key.toLowerCase()](event));
  } else {
    return;
  }
  event.preventDefault();
}

function listen() {
  const clicks = {
    previous: SHORTCUTS.arrowleft,
    skip: SHORTCUTS.arrowright,
    next: goOn,
    help: SHORTCUTS.h,
    export: exportAnswers,
    finish: exportAnswers,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", () => inTurn(action));
  byId("import").addEventListener("click", () => byId("file").click());
  byId("welcome").addEventListener("close", () => (byId("refusal").textContent = ""));
  byId("jump").addEventListener("submit", jump);
  byId("file").addEventListener("change", importAnswers);
  byId("note").addEventListener("input", (event) => progress.annotate(event.target.value));
  document.addEventListener("keydown", onKey);
  // After the mouse has used a control, Enter and the arrows go back to being shortcuts.
  document.addEventListener("pointerup", (event) => {
    if (!event.target.matches(TYPED_IN)) document.activeElement.blur();
  });
  window.addEventListener("storage", () => {
    progress.refresh();
    showAnswers();
  });
  window.addEventListener("beforeunload", (event) => {
    if (progress.atRisk) event.preventDefault();
  });
}

warn("");
document.title = byId("title").textContent = PACKET.title;
byId("reader").textContent = PACKET.name;
byId("number").max = PACKET.items.length;
byId("notice").textContent = PACKET.notice;
byId("instructions").append(...PACKET.instructions.map((text) => make("p", {}, text)));
byId("questions").append(...PACKET.questions.map(makeQuestion));
listen();
showCase(progress.position);
if (!Object.keys(progress.cases).length) byId("welcome").showModal();
