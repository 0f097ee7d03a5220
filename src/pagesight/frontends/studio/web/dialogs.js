// Adding pages, training, and quality control. `labelling` is the labelling view, in app.js.
import { $, ask, element, tableRows, toast } from "./shared.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const nameOf = ({ title, source }) => `${source.startsWith("http") ? source.split("/")[2] : source.split(/[\\/]/).at(-1)}  ${title}`;
const shown = (value) => value ?? "not on the page";

export const tooSmall = ({ rules, fitting_rules: fitting }) =>
  `Each page goes to ${rules.labellers} labellers, of whom ${rules.agreeing} must agree, but only ${fitting.labellers} ${fitting.labellers > 1 ? "are" : "is"} qualified.`
  + " Until more join, pages can stay unsettled, and are then neither exported nor learnt from.";

export function connectDialogs(labelling) {
  const titleOf = (id) => labelling.overview.pages.filter((page) => page.id === id).map(nameOf)[0] ?? "(removed)";
  const leaveFor = (dialog, ...where) => {
    $(dialog).close();
    labelling.visit(...where);
  };

  function listPages() {
    const { pages, fields } = labelling.overview;
    const change = (page, path, body) => ask(`pages/${page.id}/${path}`, body).then(() => labelling.resume());
    const say = (...words) => { listPages(); $("adding").replaceChildren(...words); };
    const restoring = (page) => element("button", { onclick: () => change(page, "restore", {}).then(() => say()) }, "Bring it back");
    const remove = (page) => change(page, "remove", {}).then(() => say(`Removed ${nameOf(page)}, with its labels. `, restoring(page)));
    const rows = pages.map((page) => [
      element("a", { href: "#", onclick: () => leaveFor("pages", page.id) }, nameOf(page)),
      element("input", { value: page.site === page.id ? "" : page.site, placeholder: "a site by itself", ariaLabel: "Site",
        onchange: ({ target }) => change(page, "site", { site: target.value }) }),
      `${page.settled} of ${fields.length}`,
      page.awaits,
      page.known ? element("button", { onclick: () => change(page, "unknown", {}).then(listPages) }, "Unmark as known") : "",
      element("button", { title: "Adding it again brings its labels back", onclick: () => remove(page) }, "Remove"),
    ]);
    $("page-list").replaceChildren(...pages.length ? tableRows(["page", "site", "fields settled", "waits for", "", ""], rows) : []);
  }

  async function addAll(path, bodies) {
    const failed = [], total = bodies.length;
    let done = 0, added = 0, present = 0;
    const work = async () => {
      for (let body; (body = bodies.shift());) {
        $("adding").textContent = `Adding … ${done} of ${total}`;
        const answer = await ask(path, body).catch((error) => ({ added: [], present: 0, failed: [`${body.url ?? ""} ${error.message}`] }));
        failed.push(...answer.failed);
        added += answer.added.length;
        present += answer.present;
        done++;
      }
    };
    await Promise.all([work(), work(), work()]);
    await labelling.resume();
    listPages();
    $("adding").replaceChildren(`Added ${added} of ${done}.${present ? ` Already there: ${present}.` : ""}\n`, element("span", { className: "warning" }, failed.join("\n")));
  }

  const asForm = (file) => {
    const form = new FormData();
    form.set("file", file);
    return form;
  };

  $("show-pages").onclick = async () => {
    $("pages").showModal();
    await labelling.resume();
    listPages();
  };
  $("add-urls").onclick = () => {
    addAll("urls", $("urls").value.split("\n").filter((url) => url.trim()).map((url) => ({ url })));
    $("urls").value = "";
  };
  $("files").onchange = ({ target }) => {
    addAll("files", [...target.files].map(asForm));
    target.value = "";
  };
  $("import").onchange = async ({ target }) => {
    $("adding").textContent = "Importing …";
    const said = await ask("import", asForm(target.files[0])).then((count) => `Imported ${count} label${count === 1 ? "" : "s"}.`, (error) => error.message);
    target.value = "";
    await labelling.resume();
    listPages();
    $("adding").textContent = said;
  };

  function report({ pages, sites, warnings, scores, misses, folder }) {
    const rows = Object.entries(scores).map(([name, score]) => [name, score.pages, ...[score.accuracy, score.precision, score.recall].map(percent)]);
    const missed = misses.map((miss) => [titleOf(miss.page), miss.field, shown(miss.labelled), miss.found ?? "nothing"]);
    const scored = (...parts) => rows.length ? parts : [];
    return [
      element("p", {}, `Trained on ${pages} pages from ${sites} ${sites > 1 ? "sites" : "site"}.`, ...scored(" Each page is scored by a model that never saw its site.")),
      ...warnings.map((text) => element("p", { className: "warning" }, text)),
      ...scored(element("table", { id: "scores" }, ...tableRows(["field", "pages", "accuracy", "precision", "recall"], rows))),
      element("pre", {}, `pagesight extract PAGE --model ${/^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`}`),
      ...scored(element("h3", {}, `Misses (${misses.length})`), element("table", { id: "misses" }, ...misses.length
        ? tableRows(["page", "field", "labelled", "the model found"], missed, (n) => leaveFor("training", misses[n].page, misses[n].field)) : [])),
    ];
  }

  /** Follows a training that is under way, and then shows the latest scores. */
  async function showModel(start) {
    $("report").textContent = "…";
    $("training").showModal();
    try {
      if (start) await ask("training", {});
      let state, hasWaited = start;
      for (; (state = await ask("training")).stage; hasWaited = true) {
        $("report").replaceChildren(element("progress"), ` ${state.stage} … You can close this and go on labelling.`);
        await new Promise((resolve) => setTimeout(resolve, 400));
      }
      if (state.failure && hasWaited) throw new Error(state.failure);
      await labelling.resume();
      $("report").replaceChildren(...report(state.report));
      if (hasWaited && !$("training").open) toast("The model is trained. Scores shows how it did.");
    } catch (error) {
      $("report").replaceChildren(element("p", { className: "warning" }, error.message));
      if (!$("training").open) toast(error.message);
    }
  }
  $("train").onclick = () => showModel(true);
  $("show-scores").onclick = () => showModel(false);

  async function showTeam() {
    const { agreement, disputes, rulings, people } = await ask("team");
    const score = (test) => test ? `${test[0]} of ${test[1]}` : "";
    const retest = (name) => element("button", { onclick: () => ask("team/retest", { name }).then(showTeam) }, "Test again");
    const members = Object.entries(people).map(([name, person]) =>
      [name, person.stage, score(person.qualification), score(person.spam), person.stage === "failed" ? retest(name) : ""]);
    const open = disputes.map(({ page, field, answers }) =>
      [titleOf(page), field, answers.map((answer) => `${shown(answer.value)} (${answer.by.length})`).join(", ")]);
    const reopen = ({ page, field }) => element("button", { onclick: () => ask(`pages/${page}/reopen`, { field }).then(labelling.resume).then(showTeam) }, "Reopen");
    const ruled = rulings.map((ruling) => [titleOf(ruling.page), ruling.field, shown(ruling.value), ruling.by, reopen(ruling)]);
    const { rules, pages, fitting_rules: fitting } = labelling.overview, known = pages.filter((page) => page.known).length;
    $("standing").replaceChildren(
      ...fitting ? [element("p", { className: "warning" }, tooSmall(labelling.overview)),
        element("button", { className: "primary", onclick: () => saveRules(fitting) }, `Use ${fitting.agreeing} of ${fitting.labellers}`)] : [],
      element("p", { className: "warning", hidden: !rules.enabled || known >= rules.known_pages }, `Only ${known} known pages are left, so newcomers get a shorter test.`),
      element("h3", {}, `Agreement: ${agreement === null ? "no page has two labellers yet" : percent(agreement)}`),
      element("table", {}, ...tableRows(["labeller", "standing", "known pages", "spoiled labels", ""], members)),
      element("h3", {}, `Disputes (${disputes.length})`),
      element("table", { id: "disputes" }, ...disputes.length
        ? tableRows(["page", "field", "answers"], open, (n) => leaveFor("team", disputes[n].page, disputes[n].field, disputes[n])) : []),
      ...rulings.length ? [element("h3", {}, "Rulings"), element("table", { id: "rulings" }, ...tableRows(["page", "field", "answer", "by", ""], ruled))] : [],
    );
  }

  const inputs = [...$("rules").querySelectorAll("input")], property = (input) => input.type === "checkbox" ? "checked" : "valueAsNumber";
  const showRules = () => inputs.forEach((input) => { input[property(input)] = labelling.overview.rules[input.name]; });

  async function saveRules(rules) {
    const saved = (unsettled) => unsettled ? `Saved. ${unsettled} settled labels now wait for more labellers.` : "Saved.";
    const [said, isSaved] = await ask("team/rules", rules).then((count) => [saved(count), true], (error) => [error.message]);
    $("rules-said").textContent = said;
    await labelling.resume();
    if (isSaved) showRules();
    await showTeam();
  }

  $("show-team").onclick = async () => {
    await labelling.resume();
    showRules();
    await showTeam();
    $("team").showModal();
  };
  $("rules").onsubmit = (event) => {
    event.preventDefault();
    saveRules(Object.fromEntries(inputs.map((input) => [input.name, input[property(input)]])));
  };
}
