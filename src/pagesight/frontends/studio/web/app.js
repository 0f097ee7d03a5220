// The labelling view. Each click goes to the server at once, and the view shows only what the server has saved.
import { connectDialogs } from "./dialogs.js";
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
  acting = acting.then(action).catch((error) => toast(error.message)).then(() => {
    render();
    document.body.ariaBusy = --waiting > 0;
  });
  return acting;
}

/** An action is meant for the page on the screen. If another has come by its turn, it is dropped. */
function actHere(action) {
  const meant = page;
  return act(() => page === meant && action());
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
  point = firstMember = undefined;
  [descent, reading] = [[], 0];
  render();
  pageView.reveal((overview.spam ?? answers[name])?.node);
}

async function label(field, node, other) {
  show(await ask(`pages/${page}/label`, { field, node, point, reading, other, ruling: dispute?.field === field }));
}

async function labelActive(node) {
  if (!page || !active || overview.spam) return;
  [descent, reading] = [[], 0];
  await label(active, node, firstMember);
  latest = active;
  firstMember = hasMembers(active) && firstMember === undefined ? node ?? undefined : undefined;
  const after = [...names().slice(names().indexOf(active) + 1), ...names()];
  toast(firstMember === undefined ? "" : `Now click another member of ${active}, or choose another field if it has only this one.`);
  if (firstMember === undefined && !dispute) active = after.find(isOpen) ?? active;
}

async function move(step) {
  const from = answers[latest]?.node ?? undefined, to = from === undefined ? undefined : step(from);
  if (to === undefined) return;
  [reading, point] = [0, undefined];
  await label(latest, to);
  if (firstMember !== undefined) firstMember = to;
  if (step === pageView.parentOf) descent.push(from);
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
  const [first, ...others] = await ask(way, {});
  if (!first) throw new Error(`There is nothing to ${way}.`);
  overview = await ask("overview");
  await open(first.page, first.field, first.page === page ? dispute : undefined);
  toast(`${done} ${[...new Set([first, ...others].map(({ field }) => field))].join(", ")}.`);
}

const KEYS = {
  arrowup: () => move(pageView.parentOf),
  arrowdown: () => move((node) => descent.pop() ?? pageView.childOf(node)),
  v: () => (answers[latest]?.node ?? null) !== null && (reading++, label(latest, answers[latest].node)),
  x: () => overview.spam ? answerSpamItem(false) : labelActive(null),
  y: () => overview.spam && answerSpamItem(true),
  enter: confirm,
  n: () => (skipped.add(page), goOn()),
  b: goBack,
  k: () => page && toggleKnown(),
  u: () => retrace("undo", "Took back your last label of"),
  r: () => retrace("redo", "Brought back your label of"),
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
  const answer = answers[name], state = answer?.state ?? "open";
  const said = ({ value, members }) => `${members > 1 ? `${members}: ` : ""}${value ?? "not on this page"}`;
  const value = answer ? said(answer) : !page ? "no page is open" : hasMembers(name) ? "click two of its members" : "click it on the page";
  const button = (text, verb, onclick) => element("button", { title: `${verb} this field`, ariaLabel: `${verb} ${name}`, onclick }, text);
  const remove = () => act(async () => {
    await ask("fields/remove", { name });
    toast(`Removed ${name}. Adding it again brings its labels back.`);
    await refresh();
  });
  const note = [type, answer && whose(answer)].filter(Boolean).join(" · ");
  const card = element("li", { ariaCurrent: name === active ? "true" : null, onclick: () => act(() => names().includes(name) && choose(name)) },
    element("div", {}, place < 9 && element("kbd", {}, place + 1), element("strong", {}, name), element("small", { title: note }, note),
      button("✎", "Change", () => edit(name)), button("✕", "Remove", remove)),
    element("div", { className: `value ${state}`, title: value }, value || "(no label)"),
    answer?.outweighed && element("small", { className: "outweighed" }, `Yours does not count: ${said(answer.outweighed)}`));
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

  const [heading, advice, button, target] =
    standing.stage === "failed" ? ["Not passed", `${standing.done} of ${standing.total} were right. A colleague can let you try again, under Quality.`]
    : !pages.length ? ["Add some pages", "A few dozen, from as many different sites as you can, teach a model that works on new sites.", "Add pages", "show-pages"]
    : !fields.length ? ["Name your fields", "On the left, add a field for each thing that you want from these pages."]
    : disputes ? [`${disputes} ${disputes > 1 ? "disputes wait" : "dispute waits"} for a ruling`, "Until then, those labels are neither exported nor learnt from.", "Show disputes", "show-team"]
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

/** Colleagues label too. What comes back after one of this person's actions began is out of date. */
async function follow() {
  if (waiting || !page || document.hidden || overview.standing.stage !== "qualified") return;
  const since = acting, found = await Promise.all([ask("overview"), ask(`pages/${page}/answers`)]).catch(() => {});
  if (!found || acting !== since || JSON.stringify(found) === JSON.stringify([overview, answers])) return;
  if (JSON.stringify(found[1]) !== JSON.stringify(answers)) shownAt = performance.now();
  overview = found[0];
  show(found[1]);
  render();
}
setInterval(follow, FOLLOW_EVERY);

addEventListener("keydown", (event) => {
  if (!overview || document.querySelector("dialog[open]") || event.target.matches("input, select, textarea") || event.altKey) return;
  const key = event.key.toLowerCase(), isChord = event.ctrlKey || event.metaKey;
  if (key === "enter" && (event.repeat || event.target.matches("button:focus-visible"))) return;
  const action = isChord ? { z: event.shiftKey ? KEYS.r : KEYS.u, y: KEYS.r }[key]
    : KEYS[{ p: "arrowup", c: "arrowdown" }[key] ?? key] ?? (names()[key - 1] && (() => choose(names()[key - 1])));
  if (action) {
    event.preventDefault();
    ([KEYS.n, KEYS.b, KEYS.u, KEYS.r].includes(action) ? act : actHere)(action);
  }
});
for (const select of document.querySelectorAll("select[name=type]")) select.append(...[...TYPES, ...LISTS].map((type) => element("option", {}, type)));
addEventListener("close", () => document.activeElement.blur(), true);
$("page-view").onmousemove = (event) => pageView.hover(overview.spam ? undefined : pageView.pick(event, memberType(active)), colourOf(active));
$("page-view").onmouseleave = () => pageView.hover();
$("page-view").onclick = ({ clientX, clientY }) => actHere(() => {
  const node = pageView.pick({ clientX, clientY }, memberType(active));
  point = pageView.pointOf({ clientX, clientY });
  return node !== undefined && labelActive(node);
});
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
