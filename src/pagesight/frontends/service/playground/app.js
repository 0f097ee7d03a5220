// Whatever comes from a page is set as text, never as HTML.
const $ = (id) => document.getElementById(id);
const PAGE_TYPES = { listing: "A listing", not_found: "A page that says “not found”" };
let latest = 0;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function say(message, failed = false) {
  $("status").textContent = message;
  $("status").className = failed ? "failed" : "";
}

async function extract(name, value) {
  const turn = ++latest, body = new FormData();
  body.set(name, value);
  say(`Reading ${value.name ?? value} …`);
  document.body.classList.add("busy");
  try {
    const headers = $("key").value ? { Authorization: `Bearer ${$("key").value}` } : {};
    const response = await fetch("extract?screenshot=true", { method: "POST", body, headers });
    const { screenshot, ...record } = await response.json();
    if (turn !== latest) return;
    if (response.status === 401) {
      $("key").hidden = false;
      $("key").focus();
      throw new Error("This service needs its API key.");
    }
    if (!response.ok) throw new Error(record.error ? `${record.error.code}: ${record.error.message}` : record.detail);
    say("");
    show(record, screenshot);
  } catch (error) {
    say(error.message, true);
    $("result").hidden = true;
    $("welcome").hidden = false;
  } finally {
    if (turn === latest) document.body.classList.remove("busy");
  }
}

function show(record, screenshot) {
  $("welcome").hidden = true;
  $("result").hidden = false;
  $("picture").hidden = !screenshot;
  if (screenshot) $("screenshot").src = `data:image/png;base64,${screenshot}`;
  const { probability, variants } = record;
  $("verdict").textContent = probability === null ? record.model
    : `${probability >= 0.5 ? "A product page" : "Not a product page"} (${probability.toFixed(2)})`;
  if (record.page_type in PAGE_TYPES) $("verdict").textContent = PAGE_TYPES[record.page_type];
  $("warnings").replaceChildren(...record.warnings.map(({ message }) => element("p", message)));
  const fields = record.items.length ? { next_page: record.next_page } : record.fields;
  $("fields").replaceChildren(...Object.entries(fields).map(fieldRow));
  $("listing").hidden = !record.items.length;
  $("count").textContent = `${record.items.length} items`;
  $("items").replaceChildren(...record.items.map(itemRow));
  $("listed").hidden = !variants.length;
  $("variants").replaceChildren(...variants.map(({ name, sku, price, availability, selected }) =>
    element("tr", ...[`${name ?? sku ?? ""}${selected ? " ✓" : ""}`, price, availability].map((cell) => element("td", cell ?? "")))));
  $("json").textContent = JSON.stringify(record, null, 2);
}

function fieldRow([name, field]) {
  const notes = field ? [
    field.variant,
    field.best && `out of ${field.best}`,
    field.range && (field.range[1] ? `up to ${field.range[1]}` : "or more"),
    field.enabled === false && "disabled",
    field.covered && "covered",
    field.corrected && "corrected",
    field.enabled !== undefined && field.selector,
  ] : [];
  const value = field ? readable(field.value ?? `the button ${field.selector}`) : "not found";
  const row = element("tr", element("th", name.replaceAll("_", " ")),
    element("td", value, element("small", notes.filter(Boolean).join(" · "))),
    element("td", field ? field.confidence.toFixed(2) : ""));
  row.className = field ? "" : "absent";
  return pointingAt(field, row);
}

function itemRow({ probability, fields: { url, name, price, currency, availability } }) {
  const offer = [price, currency, availability].map((field) => field?.value ?? "").join(" ");
  return pointingAt(name ?? url, element("tr", element("td", name?.value ?? "", element("small", shortened(url.value))),
    element("td", offer), element("td", probability.toFixed(2))));
}

function pointingAt(field, row) {
  row.onmouseenter = () => field?.box && spotlight(field.box);
  row.onmouseleave = () => { $("spot").hidden = true; };
  return row;
}

function shortened(text) {
  const longest = text.startsWith("data:") ? 18 : 120;
  return text.slice(0, longest) + (text.length > longest ? "…" : "");
}

// A list has a line for each member, and a trail runs along one. Both, like a long text, scroll in a box.
function readable(value) {
  const isLong = typeof value === "string" && !value.includes("://") && !value.startsWith("data:") && /\n|.{120}/.test(value);
  if (!Array.isArray(value) && !isLong) return shortened(String(value));
  if (value[0].url !== undefined) return value.map(({ name }) => name).join(" › ");
  const lines = isLong ? [value] : value.map((member) => (member.name ? `${member.name}: ${member.value}` : shortened(String(member))));
  return Object.assign(element("div", lines.join("\n")), { className: "long" });
}

function spotlight(box) {
  const scale = $("screenshot").clientWidth / $("screenshot").naturalWidth;
  const [left, top, width, height] = box.map((length) => `${length * scale}px`);
  Object.assign($("spot").style, { left, top, width, height });
  $("spot").hidden = false;
  $("spot").scrollIntoView({ block: "nearest" });
}

$("ask").onsubmit = (event) => {
  event.preventDefault();
  extract("url", $("url").value);
};
$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  extract("file", $("file").files[0]);
  $("file").value = "";
};
$("copy").onclick = async () => {
  // The clipboard is closed to pages that come over plain HTTP from another machine.
  if (navigator.clipboard) await navigator.clipboard.writeText($("json").textContent);
  else {
    $("json").parentElement.open = true;
    getSelection().selectAllChildren($("json"));
    document.execCommand("copy");
  }
  $("copy").textContent = "Copied";
  setTimeout(() => { $("copy").textContent = "Copy JSON"; }, 1500);
};
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (event.dataTransfer.files.length) extract("file", event.dataTransfer.files[0]);
});
