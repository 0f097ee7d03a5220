// The labelling view. Each click goes to the server at once, and the view shows only what the server has saved.
import { connectDialogs, tooSmall } from "./dialogs.js";
import { $, ask, element, labeller, toast } from "./shared.js";
import * as pageView from "./page-view.js";

const COLOURS = ["#0b5fff", "#d1242f", "#1a7f37", "#8250df", "#bc4c00", "#0a7ea4", "#bf3989", "#7d6b00", "#57606a"];

const TYPES = ["text", "money", "number", "date", "duration", "image", "link", "element", "long_text"];
const LISTS = ["text", "money", "number", "date", "duration", "image", "link"].map((type) => `list of ${type}`);
const GLANCE = 400; // milliseconds; nobody has seen a page's guesses in less
const FOLLOW_EVERY = 3000; // milliseconds

let overview, page, shownAt, answers = {}, dispute;
let active; // the field that a click labels
let latest; // the field that the arrows and V change
let point; // where on the page `latest` was clicked
let firstMember; // of the active list, until a second is clicked
let isEditingList = false; // each further click adds a member to the active list, or takes one out
let warnedOf; // the page and field of the last caution
let typedAhead; // the field whose key was pressed while the server was still busy
let descent = [], reading = 0; // the way back down from a parent, and which of its element's values `latest` has
const visited = [], skipped = new Set();

const names = () => overview.fields.map(([name]) => name);
const typeOf = (name) => new Map(overview.fields).get(name) ?? "";
const memberType = (name) => typeOf(name).replace("list of ", "");
const hasMembers = (name) => /^(list of|long_text)/.test(typeOf(name));
const colourOf = (name) => COLOURS[Math.max(0, names().indexOf(name)) % COLOURS.length];
const isOpen = (name) => (answers[name]?.state ?? "guess") === "guess";
const about = (id) => overview.pages.find((listed) => listed.id === id);
const show = (found) => { answers = Object.assign(Object.create(null), found); };

// Fast typing must not overtake the server, so actions run one after another.
let acting = Promise.resolve(), waiting = 0;
function act(action) {
  document.body.ariaBusy = ++waiting > 0;
  acting = acting.then(action).catch((error) => {
    toast(error.message);
    return catchUp().catch(() => {});
  }).then(() => {
    render();
    document.body.ariaBusy = --waiting > 0;
    if (!waiting) typedAhead = undefined;
  });
  return acting;
}

/** An action is meant for the page on the screen. */
function actHere(action) {
  const meant = page;
  return act(() => page === meant ? action() : toast("Another page had come by then, so that was not saved."));
}

/** The page changes only once it is on the screen. */
async function open(id, field, disputed) {
  const found = id && await ask(`pages/${id}`);
  if (found) {
    $("scroller").hidden = false;
    await pageView.draw(id, found);
  }
  if (id !== page) shownAt = performance.now();
  if (page && id !== page) visited.push(page);
  [page, dispute] = [id, disputed];
  show(found?.answers);
  choose(field ?? names().find(isOpen) ?? names()[0]);
  if (!field && !isOpen(active)) latest = undefined; // an arrow must not move a label that nobody has chosen
}

async function goOn() {
  overview = await ask("overview");
  const others = overview.queue.filter((id) => id !== page);
  if (others.every((id) => skipped.has(id))) skipped.clear();
  await open(overview.spam?.page ?? others.find((id) => !skipped.has(id)) ?? overview.queue[0]);
}

async function goBack() {
  overview = await ask("overview");
  const place = visited.findLastIndex((id) => id !== page && about(id));
  if (place < 0) return;
  await open(visited[place]);
  visited.length = place;
}

function choose(name) {
  active = latest = name;
  [point, firstMember, isEditingList] = [undefined, undefined, false];
  [descent, reading] = [[], 0];
  render();
  pageView.reveal((overview.spam ?? answers[name])?.node);
}

function chooseSoon(name) {
  typedAhead = name;
  act(() => names().includes(name) && choose(name));
}

/** Why a label needs a second try: it would replace what the screen does not show as this person's to change. */
function caution(field) {
  const { purpose, by } = answers[field] ?? {};
  if (about(page).set_aside[field]) return `That would replace the label of ${field} that is set aside.`;
  const isDecided = overview.rules.enabled && ["ruling", "reference"].includes(purpose) && by[0] !== labeller();
  return isDecided && `That would overrule ${by[0]}'s ${purpose === "ruling" ? "ruling" : "known answer"}.`;
}

async function label(field, place) {
  if (caution(field) && warnedOf !== `${page} ${field}`) {
    warnedOf = `${page} ${field}`;
    throw new Error(`${caution(field)} Do it once more if you mean it.`);
  }
  show(await ask(`pages/${page}/label`, { field, point, reading, ...place, ruling: dispute?.field === field }));
  delete about(page).set_aside[field];
}

/** `node` is null for "not on this page". */
async function labelAt(field, node) {
  if (!page || !field || overview.spam) return;
  if (field !== active) [active, firstMember, isEditingList] = [field, undefined, false];
  [descent, reading] = [[], 0];
  const toggles = node !== null && hasMembers(field) && (isEditingList || answers[field]?.members > 1);
  await label(field, { node, other: firstMember, toggles });
  [latest, isEditingList] = [field, toggles];
  if (toggles) return toast(`${field} has ${answers[field].members} now. Click to add or take out more, or choose another field.`);
  firstMember = hasMembers(field) && firstMember === undefined ? node ?? undefined : undefined;
  const after = [...names().slice(names().indexOf(field) + 1), ...names()];
  toast(firstMember === undefined ? "" : `Now click another member of ${field}, or choose another field if it has only this one.`);
  if (firstMember === undefined && !dispute) active = after.find(isOpen) ?? field;
}

/** A click means what was under the pointer and the field that was chosen, however long it waits for its turn. */
function clickOnPage(event) {
  const field = typedAhead ?? active, isEarly = waiting > 0 && !typedAhead;
  const node = pageView.pick(event, memberType(field)), where = pageView.pointOf(event);
  if (node === undefined || event.detail > 1) return; // a double click is one click
  actHere(async () => {
    const hasMovedOn = isEarly && active !== field;
    point = where;
    await labelAt(field, node);
    if (hasMovedOn) toast(`That came while ${field} was still chosen, so it went to ${field}. U takes it back.`);
  });
}

/** All members of a list move together. */
async function move(step) {
  const from = answers[latest]?.nodes.filter((node) => node !== null) ?? [];
  const to = step === pageView.childOf && descent.length ? descent.pop() : from.map(step);
  if (!from.length || (from.length === 1 && to[0] === undefined)) return;
  if (to.includes(undefined) || new Set(to).size < from.length) throw new Error("The members cannot all move that way. Click one to take it out.");
  [reading, point] = [0, undefined];
  await label(latest, to.length > 1 ? { members: to } : { node: to[0] });
  if (firstMember !== undefined) firstMember = to[0];
  if (step === pageView.parentOf) descent.push(from);
}

async function nextReading() {
  if (answers[latest]?.members > 1) throw new Error("V is for a single value. Click a member to take it out.");
  if ((answers[latest]?.node ?? null) === null) return;
  reading++;
  await label(latest, { node: answers[latest].node });
}

async function confirm() {
  if (!page || overview.spam) return;
  const missing = names().find((name) => !answers[name]), guessed = names().filter(isOpen);
  if (dispute) await ask(`pages/${page}/ruling`, { field: dispute.field });
  else if (missing) {
    choose(missing);
    throw new Error(`Click ${missing}, or press X if it is not on this page.`);
  } else if (guessed.length && performance.now() - shownAt < GLANCE) return;
  else {
    const seen = Object.fromEntries(guessed.map((name) => [name, answers[name].value]));
    await ask(`pages/${page}/done`, { seen }).catch(async (error) => {
      await refresh();
      throw error;
    });
  }
  await goOn();
}

async function answerSpamItem(right) {
  await ask("spam", { right });
  await goOn();
}

async function toggleKnown() {
  const wasKnown = about(page).known;
  await ask(`pages/${page}/${wasKnown ? "unknown" : "known"}`, {});
  await refresh();
  toast(wasKnown ? "This is no longer a known page." : "Newcomers will be tested on this page.");
}

async function retrace(way, done) {
  const step = await ask(way, {});
  if (!step) throw new Error(`There is nothing to ${way}.`);
  overview = await ask("overview");
  if (step.what === "label") await open(step.page, step.fields[0], step.page === page ? dispute : undefined);
  else await refresh();
  toast(`${done} ${step.what} of ${step.fields.join(", ")}.`);
}

const KEYS = {
  arrowup: () => move(pageView.parentOf),
  arrowdown: () => move(pageView.childOf),
  v: nextReading,
  x: () => overview.spam ? answerSpamItem(false) : labelAt(active, null),
  y: () => overview.spam && answerSpamItem(true),
  enter: confirm,
  n: () => (skipped.add(page), goOn()),
  b: goBack,
  k: () => page && toggleKnown(),
  u: () => retrace("undo", "Took back your last"),
  r: () => retrace("redo", "Brought back your"),
};

function whose(answer) {
  const people = answer.by?.slice(0, answer.purpose === "work" ? undefined : 1).map((name) => name === labeller() ? "you" : name).join(", ");
  const how = { ruling: "ruled by", reference: "known, by" }[answer.purpose] ?? "by";
  return { guess: `guess, ${Math.round(100 * answer.certainty)}%`, waiting: "yours, not settled yet", trial: "yours", settled: `✓ ${how} ${people}` }[answer.state];
}

async function defineField(field) {
  const unfitting = await ask("fields", field);
  if (field.was === active) active = latest = field.name.trim();
  await refresh();
  if (unfitting) toast(`${unfitting} of its labels did not fit the new type, and are set aside until they do.`);
}

function edit(name) {
  const form = $("editing").firstElementChild;
  [form.elements.name.value, form.elements.type.value] = [name, typeOf(name)];
  form.onsubmit = () => act(() => defineField({ ...Object.fromEntries(new FormData(form)), was: name }));
  $("editing").showModal();
}

function fieldCard([name, type], place) {
  const answer = answers[name], state = answer?.state ?? "open", aside = about(page)?.set_aside[name];
  const said = ({ value, members }) => `${members > 1 ? `${members}: ` : ""}${value ?? "not on this page"}`;
  const value = answer ? said(answer) : !page ? "no page is open" : hasMembers(name) ? "click two of its members" : "click it on the page";
  const button = (text, verb, onclick) => element("button", { title: `${verb} this field`, ariaLabel: `${verb} ${name}`, onclick }, text);
  const remove = () => act(async () => {
    await ask("fields/remove", { name });
    toast(`Removed ${name}. U, or adding it again, brings its labels back.`);
    await refresh();
  });
  const note = [type, answer && whose(answer)].filter(Boolean).join(" · ");
  const card = element("li", { ariaCurrent: name === active ? "true" : null, onclick: () => chooseSoon(name) },
    element("div", {}, place < 9 && element("kbd", {}, place + 1), element("strong", {}, name), element("small", { title: note }, note),
      button("✎", "Change", () => edit(name)), button("✕", "Remove", remove)),
    element("div", { className: `value ${state}`, title: value }, value || "(no label)"),
    answer?.outweighed && element("small", { className: "outweighed" }, `Yours does not count: ${said(answer.outweighed)}`),
    aside && element("small", { className: "outweighed" }, `Set aside, as it does not fit this type: ${aside.join(" · ") || "an element"}`));
  card.style.setProperty("--colour", colourOf(name));
  return card;
}

function render() {
  if (!overview) return;
  const { pages, fields, standing, spam, disputes } = overview, current = about(page);
  const done = pages.filter((listed) => fields.length && listed.settled === fields.length).length;
  Object.assign($("progress"), { max: pages.length || 1, value: done });
  $("count").textContent = `${done} of ${pages.length} pages settled`;
  $("who").textContent = labeller();
  for (const id of ["show-pages", "show-team", "train", "define"]) $(id).hidden = standing.stage !== "qualified";
  $("show-scores").hidden = standing.stage !== "qualified" || !overview.has_scores;
  $("show-team").textContent = disputes ? `Quality (${disputes})` : "Quality";
  $("title").textContent = current ? [current.known && standing.stage === "qualified" && "Known page", current.title, current.source].filter(Boolean).join("  ·  ") : "";

  const advise = ({ field }) => answers[field]?.state === "settled" ? `The dispute on ${field} is settled. Confirm to go on.`
    : `Labellers disagree on ${field}. Click the right one, or confirm yours, to settle it.`;
  const banner = dispute ? advise(dispute) : {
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

  const unsettled = pages.filter((listed) => listed.awaits);
  const [heading, advice, button, target] =
    standing.stage === "failed" ? ["Not passed", `${standing.done} of ${standing.total} were right. A colleague can let you try again, under Quality.`]
    : !pages.length ? ["Add some pages", "A few dozen, from as many different sites as you can, teach a model that works on new sites.", "Add pages", "show-pages"]
    : !fields.length ? ["Name your fields", "On the left, add a field for each thing that you want from these pages."]
    : disputes ? [`${disputes} ${disputes > 1 ? "disputes wait" : "dispute waits"} for a ruling`, "Until then, those labels are neither exported nor learnt from.", "Show disputes", "show-team"]
    : unsettled.length && overview.fitting_rules ? ["The team is too small for its rule", tooSmall(overview), "Choose a rule that fits", "show-team"]
    : unsettled.length ? ["Your part is done", `${unsettled.length} of the pages ${unsettled.length > 1 ? "wait" : "waits"} for colleagues.`, "Show what each waits for", "show-pages"]
    : ["Nothing is waiting for you", "Train a model on the labels so far, or add more pages.", "Train", "train"];
  [$("empty").hidden, $("scroller").hidden] = [Boolean(page), !page];
  const [title, text, action] = $("empty").children;
  [title.textContent, text.textContent] = [heading, advice];
  Object.assign(action, { hidden: !button, textContent: button, onclick: () => $(target).click() });
}

/** Stays on the page that is open, if there is one, and on its chosen field. */
async function refresh() {
  overview = await ask("overview");
  if (!about(page) || overview.standing.stage !== "qualified") return goOn();
  show(await ask(`pages/${page}/answers`));
  if (!names().includes(dispute?.field)) dispute = undefined;
  if (!names().includes(active)) choose(names().find(isOpen) ?? names()[0]);
}

/** Why the open page is no longer the one to show, if so. */
function reasonToLeave(now) {
  const { stage } = now.standing;
  if (stage !== overview.standing.stage) return stage === "qualified" ? "You can label now." : "You have a test to take first. Your labels so far are kept.";
  if (!page) return now.queue.length > 0 && "There is more to label.";
  if (!now.pages.some(({ id }) => id === page)) return "That page has been removed.";
  return stage === "qualification" && !now.queue.includes(page) && "The test has changed.";
}

/** Takes in what colleagues have done. */
async function catchUp() {
  const now = await ask("overview"), reason = reasonToLeave(now);
  if (reason) {
    await goOn();
    return toast(reason);
  }
  overview = now;
  if (!page || now.spam) return;
  const before = JSON.stringify(answers);
  show(await ask(`pages/${page}/answers`));
  if (JSON.stringify(answers) !== before) shownAt = performance.now();
  if (!names().includes(active)) choose(names().find(isOpen) ?? names()[0]);
}

/** It only looks, so that this person's next action never waits unless something has changed. */
async function follow() {
  if (waiting || !overview || document.hidden) return;
  const shown = page && !overview.spam ? ask(`pages/${page}/answers`).catch(() => null) : answers;
  const found = await Promise.all([ask("overview"), shown]).catch(() => {});
  if (found && !waiting && JSON.stringify(found) !== JSON.stringify([overview, answers])) act(catchUp);
}
setInterval(follow, FOLLOW_EVERY);

addEventListener("keydown", (event) => {
  if (!overview || document.querySelector("dialog[open]") || event.target.matches("input, select, textarea") || event.altKey) return;
  const key = event.key.toLowerCase(), isChord = event.ctrlKey || event.metaKey;
  if (key === "enter" && (event.repeat || event.target.matches("button:focus-visible"))) return;
  if (!isChord && names()[key - 1]) return chooseSoon(names()[key - 1]);
  const action = isChord ? { z: event.shiftKey ? KEYS.r : KEYS.u, y: KEYS.r }[key] : KEYS[{ p: "arrowup", c: "arrowdown" }[key] ?? key];
  if (action) {
    event.preventDefault();
    ([KEYS.n, KEYS.b, KEYS.u, KEYS.r].includes(action) ? act : actHere)(action);
  }
});
for (const select of document.querySelectorAll("select[name=type]")) select.append(...[...TYPES, ...LISTS].map((type) => element("option", {}, type)));
addEventListener("close", () => document.activeElement.blur(), true);
$("page-view").onmousemove = (event) => pageView.hover(overview.spam ? undefined : pageView.pick(event, memberType(active)), colourOf(active));
$("page-view").onmouseleave = () => pageView.hover();
$("page-view").onclick = clickOnPage;
for (const [id, action] of Object.entries({ done: confirm, "spam-right": () => answerSpamItem(true), "spam-wrong": () => answerSpamItem(false) })) {
  $(id).onclick = ({ detail }) => (detail < 2 && actHere(action), $(id).blur()); // a double click is one answer
}
$("define").onsubmit = (event) => {
  event.preventDefault();
  const field = Object.fromEntries(new FormData(event.target));
  event.target.reset();
  act(() => defineField(field));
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
  resume: () => act(refresh),
  visit: (...where) => act(() => open(...where)),
});
if (labeller()) act(goOn);
else $("naming").showModal();
