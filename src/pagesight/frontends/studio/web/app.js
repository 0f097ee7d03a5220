// The labelling view. Each click goes to the server at once, and the view shows only what the server has saved.
import { connectDialogs } from "./dialogs.js";
import { $, ask, element, labeller, toast } from "./shared.js";
import * as pageView from "./page-view.js";

const COLOURS = ["#0b5fff", "#d1242f", "#1a7f37", "#8250df", "#bc4c00", "#0a7ea4", "#bf3989", "#7d6b00", "#57606a"];

let overview, page, answers = {}, dispute;
let active; // the field that a click labels
let latest; // the field that the arrows and V change
let point; // where on the page `latest` was clicked
let descent = [], reading = 0; // the way back down from a parent, and which of its element's values `latest` has
const visited = [], skipped = new Set();

const names = () => overview.fields.map(([name]) => name);
const typeOf = (name) => new Map(overview.fields).get(name);
const colourOf = (name) => COLOURS[Math.max(0, names().indexOf(name)) % COLOURS.length];
const isOpen = (name) => (answers[name]?.state ?? "guess") === "guess";

// Fast typing must not overtake the server, so actions run one after another.
let acting = Promise.resolve(), waiting = 0;
function act(action) {
  document.body.ariaBusy = ++waiting > 0;
  acting = acting.then(action).catch((error) => toast(error.message)).then(() => {
    render();
    document.body.ariaBusy = --waiting > 0;
  });
  return acting;
}

async function open(id, field, disputed) {
  if (page && id !== page) visited.push(page);
  [page, dispute, answers] = [id, disputed, {}];
  if (id) {
    const found = await ask(`pages/${id}`);
    $("scroller").hidden = false;
    await pageView.draw(id, found);
    answers = Object.assign(Object.create(null), found.answers);
  }
  choose(field ?? names().find(isOpen) ?? names()[0]);
}

async function goOn() {
  overview = await ask("overview");
  const others = overview.queue.filter((id) => id !== page);
  if (others.every((id) => skipped.has(id))) skipped.clear();
  await open(overview.spam?.page ?? others.find((id) => !skipped.has(id)) ?? overview.queue[0]);
}

function choose(name) {
  active = latest = name;
  point = undefined;
  [descent, reading] = [[], 0];
  render();
  pageView.reveal((overview.spam ?? answers[name])?.node);
}

async function label(field, node) {
  const ruling = dispute?.field === field;
  answers = Object.assign(Object.create(null), await ask(`pages/${page}/label`, { field, node, point, reading, ruling }));
}

async function labelActive(node) {
  if (!page || !active || overview.spam) return;
  [descent, reading] = [[], 0];
  await label(active, node);
  latest = active;
  const after = [...names().slice(names().indexOf(active) + 1), ...names()];
  if (!dispute) active = after.find(isOpen) ?? active;
}

async function move(step) {
  const from = answers[latest]?.node ?? undefined, to = from === undefined ? undefined : step(from);
  if (to === undefined) return;
  [reading, point] = [0, undefined];
  await label(latest, to);
  if (step === pageView.parentOf) descent.push(from);
}

async function confirm() {
  if (!page || overview.spam) return;
  const missing = names().find((name) => !answers[name]);
  if (missing && !dispute) {
    choose(missing);
    throw new Error(`Click ${missing}, or press X if it is not on this page.`);
  }
  if (!dispute) await ask(`pages/${page}/done`, {});
  await goOn();
}

async function answerSpamItem(right) {
  await ask("spam", { right });
  await goOn();
}

const KEYS = {
  arrowup: () => move(pageView.parentOf),
  arrowdown: () => move((node) => descent.pop() ?? pageView.childOf(node)),
  v: () => (answers[latest]?.node ?? null) !== null && (reading++, label(latest, answers[latest].node)),
  x: () => overview.spam ? answerSpamItem(false) : labelActive(null),
  y: () => overview.spam && answerSpamItem(true),
  enter: confirm,
  n: () => (skipped.add(page), goOn()),
  b: async () => visited.length && (await open(visited.pop()), visited.pop()),
  k: async () => page && (await ask(`pages/${page}/known`, {}), toast("Newcomers will be tested on this page.")),
  u: async () => {
    const undone = await ask("undo", {});
    if (!undone) throw new Error("There is nothing to undo.");
    await open(undone.page, undone.field);
    toast(`Took back your last label of ${undone.field}.`);
  },
};

function fieldCard([name, type], place) {
  const answer = answers[name], state = answer?.state ?? "open";
  const value = !answer ? "click it on the page" : answer.value ?? "not on this page";
  const by = { guess: `guess, ${Math.round(100 * answer?.certainty)}%`, settled: `by ${answer?.by}`, mine: "✓" }[state];
  const remove = element("button", { title: "Remove this field", ariaLabel: `Remove ${name}` }, "✕");
  remove.onclick = () => act(async () => {
    await ask("fields/remove", { name });
    toast(`Removed ${name}. Adding it again brings its labels back.`);
    await refresh();
  });
  const card = element("li", { ariaCurrent: name === active ? "true" : null, onclick: () => act(() => names().includes(name) && choose(name)) },
    element("div", {}, place < 9 && element("kbd", {}, place + 1), element("strong", {}, name), element("small", {}, type, by && ` · ${by}`), remove),
    element("div", { className: `value ${state}`, title: value }, value || "(no label)"));
  card.style.setProperty("--colour", colourOf(name));
  return card;
}

function render() {
  if (!overview) return;
  const { pages, fields, standing, spam } = overview, about = pages.find((listed) => listed.id === page);
  const done = pages.filter((listed) => fields.length && listed.settled === fields.length).length;
  Object.assign($("progress"), { max: pages.length || 1, value: done });
  $("count").textContent = `${done} of ${pages.length} pages settled`;
  $("who").textContent = labeller();
  for (const id of ["show-pages", "show-team", "train", "define"]) $(id).hidden = standing.stage !== "qualified";
  $("title").textContent = about ? [about.title, about.source].filter(Boolean).join("  ·  ") : "";

  const banner = dispute ? `Labellers disagree on ${dispute.field}. Your label settles it.` : {
    qualification: `Test page ${standing.done + 1} of ${standing.total}. Label every field, then confirm.`,
    spam: `Label ${standing.done + 1} of ${standing.total}. Is it right, or has it been spoiled?`,
  }[standing.stage];
  Object.assign($("banner"), { hidden: !banner, textContent: banner });
  [$("spam").hidden, $("work").hidden, $("done").hidden] = [!spam, Boolean(spam), !page];
  if (spam) $("spam-question").replaceChildren(element("strong", {}, spam.field), `: ${spam.value}`);
  $("fields").replaceChildren(...fields.map(fieldCard));

  const mark = (name, answer, text = name, isShown = true) => ({ ...answer, text, colour: colourOf(name), isShown });
  pageView.mark(spam ? [mark(spam.field, spam)] : [
    ...dispute?.answers.map((answer) => mark(dispute.field, { ...answer, state: "guess" }, answer.by.join(", "))) ?? [],
    ...names().filter((name) => answers[name] && (!dispute || name === dispute.field))
      .map((name) => mark(name, answers[name], name, !dispute && (name === active || name === latest))),
  ]);

  const [heading, advice, button, target] =
    standing.stage === "failed" ? ["Not passed", `${standing.done} of ${standing.total} were right. A colleague can let you try again, under Quality.`]
    : !pages.length ? ["Add some pages", "A few dozen, from as many different sites as you can, teach a model that works on new sites.", "Add pages", "show-pages"]
    : !fields.length ? ["Name your fields", "On the left, add a field for each thing that you want from these pages."]
    : ["Nothing is waiting for you", "Train a model on the labels so far, or add more pages.", "Train", "train"];
  [$("empty").hidden, $("scroller").hidden] = [Boolean(page), !page];
  const [title, text, action] = $("empty").children;
  [title.textContent, text.textContent] = [heading, advice];
  Object.assign(action, { hidden: !button, textContent: button, onclick: () => $(target).click() });
}

/** Stays on the page that is open, if there is one. */
async function refresh(reopen = false) {
  overview = await ask("overview");
  if (!overview.pages.some((listed) => listed.id === page) || overview.standing.stage !== "qualified") await goOn();
  else if (reopen || !names().includes(active)) await open(page);
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.target.matches("input, select, textarea") || event.altKey) return;
  const key = event.key.toLowerCase(), isChord = event.ctrlKey || event.metaKey;
  if (key === "enter" && event.target.matches("button:focus-visible")) return;
  const action = isChord ? key === "z" && KEYS.u
    : KEYS[{ p: "arrowup", c: "arrowdown" }[key] ?? key] ?? (names()[key - 1] && (() => choose(names()[key - 1])));
  if (action) {
    event.preventDefault();
    act(action);
  }
});
addEventListener("close", () => document.activeElement.blur(), true);
$("page-view").onmousemove = (event) => pageView.hover(overview.spam ? undefined : pageView.pick(event, typeOf(active)), colourOf(active));
$("page-view").onmouseleave = () => pageView.hover();
$("page-view").onclick = ({ clientX, clientY }) => act(() => {
  const node = pageView.pick({ clientX, clientY }, typeOf(active));
  point = pageView.pointOf({ clientX, clientY });
  return node !== undefined && labelActive(node);
});
for (const [id, action] of Object.entries({ done: confirm, "spam-right": () => answerSpamItem(true), "spam-wrong": () => answerSpamItem(false) })) {
  $(id).onclick = () => (act(action), $(id).blur());
}
$("define").onsubmit = (event) => {
  event.preventDefault();
  const field = Object.fromEntries(new FormData(event.target));
  event.target.reset();
  act(async () => (await ask("fields", field), refresh(true)));
};
$("who").onclick = () => $("naming").showModal();
$("naming").onclose = () => labeller() || $("naming").showModal();
$("naming").onsubmit = (event) => {
  sessionStorage.labeller = localStorage.labeller = new FormData(event.target).get("name").trim();
  page = undefined;
  act(goOn);
};

connectDialogs({
  get overview() { return overview; },
  resume: (reopen) => act(() => refresh(reopen)),
  visit: (...where) => act(() => open(...where)),
});
if (labeller()) act(goOn);
else $("naming").showModal();
