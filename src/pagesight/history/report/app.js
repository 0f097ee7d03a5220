// Whatever comes from a shop is set as text, never as HTML.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const products = new Map(data.products.map((product) => [product.id, product]));
const hasShops = new Set(data.products.map(({ shop }) => shop)).size > 1;
const STATES = { InStock: ["In stock", "good"], OutOfStock: ["Sold out", "bad"], gone: ["Gone", "bad"], back: ["Back"] };
const MOST_CHANGES = 3; // in one row
const PAGE = 100; // rows at a time, so that a large catalogue stays quick
const DAY = 86_400_000;
const collator = new Intl.Collator(undefined, { numeric: true });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
const money = (price, currency) => (price ? `${price}\u00a0${currency ?? ""}`.trim() : "");
const tinted = (text, className = "") => element("span", { className }, text);
const state = (name) => tinted(...(STATES[name] ?? [""]));
const noted = (text, ...notes) => element("div", {}, text, element("small", {}, notes.filter(Boolean).join(" · ")));
const link = (url, text) => (/^https?:\/\//i.test(url) ? element("a", { href: url, rel: "noreferrer" }, text) : text);
const counted = (count, thing) => `${count.toLocaleString()} ${thing}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const percent = ({ kind, before, after }) => (kind === "price" ? (100 * (after - before)) / before : null);

// A price holds until the next one, so the line is drawn in steps. Prices in another currency are left out.
function chart(product, series, width, height, hasAxes) {
  const prices = series.prices.filter(([, , currency]) => currency === series.prices.at(-1)[2]);
  const picture = shape("svg", { width, height, role: "img", "aria-label": "Price over time" });
  if (!prices.length) return picture;
  const [left, right, top, bottom] = hasAxes ? [58, width - 6, 12, height - 26] : [2, width - 2, 4, height - 4];
  const start = Date.parse(prices[0][0]), end = Math.max(Date.parse(product.seen_at), start + 1);
  const amounts = prices.map(([, price]) => Number(price)), low = Math.min(...amounts), high = Math.max(...amounts);
  const x = (time) => left + (right - left) * Math.max(0, (new Date(time) - start) / (end - start));
  const y = (price) => bottom - (bottom - top) * (high === low ? 0.5 : 0.08 + (0.84 * (price - low)) / (high - low));
  series.stock.forEach(([since, availability], place) => {
    const until = series.stock[place + 1]?.[0] ?? end, span = Math.max(3, x(until) - x(since));
    const box = { class: availability, x: x(since), y: top, width: span, height: bottom - top };
    if (["OutOfStock", "gone"].includes(availability)) picture.append(shape("rect", box));
  });
  if (hasAxes) {
    for (const price of new Set([low, high])) {
      picture.append(shape("line", { x1: left, x2: right, y1: y(price), y2: y(price) }),
        shape("text", { x: left - 8, y: y(price) + 4, "text-anchor": "end" }, prices[amounts.indexOf(price)][1]));
    }
    picture.append(shape("text", { x: left, y: height - 6 }, day(start)));
    if (end - start > DAY / 2) picture.append(shape("text", { x: right, y: height - 6, "text-anchor": "end" }, day(end)));
    picture.append(...prices.map(([since, price]) => shape("circle", { cx: x(since), cy: y(price), r: 3 })));
  }
  const steps = prices.map(([since, price]) => `H${x(since)}V${y(price)}`).join("");
  const [changedAt, lastState] = series.stock.at(-1) ?? [];
  picture.append(shape("path", { d: `M${left},${y(amounts[0])}${steps}H${lastState === "gone" ? x(changedAt) : right}` }));
  return picture;
}

// The first series is the one with the product's price.
const seriesOf = (product, variant) => product.series.find((series) => variant && series.variant === variant) ?? product.series[0];

function trend(product, variant) {
  return product.series.length ? chart(product, seriesOf(product, variant), 130, 32, false) : "";
}

function open(product, variant) {
  $("name").textContent = product.name ?? product.url;
  $("link").replaceChildren(link(product.url, product.url));
  $("variant").replaceChildren(...product.series.map((series) => new Option(`${series.variant ?? "The product"}${series.is_on_offer ? "" : " (no longer offered)"}`)));
  $("variant").hidden = product.series.length < 2;
  $("variant").selectedIndex = product.series.indexOf(seriesOf(product, variant));
  $("variant").onchange = () => {
    const series = product.series[$("variant").selectedIndex] ?? { prices: [], stock: [] };
    const steps = [...series.prices.map(([since, ...price]) => [since, money(...price)]),
      ...series.stock.map(([since, availability]) => [since, state(availability)])];
    $("chart").replaceChildren(chart(product, series, $("chart").clientWidth, 240, true));
    $("lowest").textContent = series.lowest ? `The last price is the ${series.lowest}.` : "";
    $("steps").replaceChildren(...steps.reverse().sort(([a], [b]) => b.localeCompare(a)).map(([since, what]) =>
      element("tr", {}, element("td", {}, day(since)), element("td", {}, what))));
  };
  $("product").showModal();
  $("variant").onchange();
}

function news(change) {
  const { kind, variant, before, after, currency } = change, moved = percent(change), product = products.get(change.product);
  if (kind === "availability" || kind === "gone") return noted(state(after ?? kind), variant);
  const series = seriesOf(product, variant);
  if (kind !== "price") return noted(kind === "new" ? "New" : "Back", variant, money(...(series?.prices.at(-1)?.slice(1) ?? [])));
  const move = tinted(`${moved > 0 ? "+" : "−"}${Math.abs(moved).toFixed(Math.abs(moved) < 1 ? 1 : 0)}%`, moved > 0 ? "bad" : "good");
  return noted(move, variant, `${before} → ${money(after, currency)}`, series.lowest);
}

// A product's row has all its changes, the largest first.
const changeRows = data.changes.map((changes) => {
  changes.sort((a, b) => Math.abs(percent(b)) - Math.abs(percent(a)));
  return { ...changes[0], changes, at: changes.map(({ at }) => at).sort().at(-1) };
});

function allNews({ changes }) {
  const more = changes.length > MOST_CHANGES ? element("small", {}, `and ${changes.length - MOST_CHANGES} more`) : null;
  return element("div", { className: "news" }, ...changes.slice(0, MOST_CHANGES).map(news), more);
}

const variantsOf = (product) => product.series.filter((series) => series.variant && series.is_on_offer);

function named(product, ...notes) {
  const variants = variantsOf(product).length;
  return noted(product.name ?? product.url, variants > 1 && counted(variants, "variant"), ...notes, hasShops && product.shop);
}

function priced(product) {
  const isFrom = new Set(variantsOf(product).map((series) => Number(series.prices.at(-1)?.[1] ?? product.price))).size > 1;
  return noted(`${isFrom ? "from " : ""}${money(product.price, product.currency)}`, product.series[0]?.lowest);
}

// `side` is what the names of one shop's columns begin with.
function offer(match, side) {
  const [shop, url, price, currency, variant, availability] =
    ["shop", "url", "price", "currency", "variant", "availability"].map((column) => match[side + column]);
  const cell = noted(link(url, money(price, currency) || "No price"), variant, shop);
  if (availability === "OutOfStock") cell.append(state(availability));
  if (match.cheaper === shop) cell.append(tinted("Cheaper", "good"));
  return cell;
}

function health({ subject, last_run: lastRun, last_complete_run: lastComplete, products: count, gaps }) {
  const [verdict, tint] = gaps?.length ? ["Incomplete", "bad"] : gaps ? ["Complete", "good"] : ["Last run"];
  const before = gaps?.length && (lastComplete ? `last complete on ${day(lastComplete)}` : "no complete run yet");
  return element("li", {}, noted(element("b", {}, subject || "Saved pages"), counted(count, "product"), before),
    tinted(`${verdict} on ${day(lastRun)}`, tint), ...(gaps ?? []).map((gap) => element("p", {}, gap)));
}

// A column is its heading, what it sorts by, its cell, and whether a phone leaves it out.
const views = [
  { label: "Changes", rows: changeRows, productOf: (change) => products.get(change.product), columns: [
    ["Product", (change) => change.name, (change) => named(products.get(change.product))],
    ["History", null, (change) => trend(products.get(change.product), change.variant), "wide"],
    ["Change", (change) => percent(change) ?? change.kind, allNews],
    ["Seen", (change) => change.at, (change) => day(change.at), "wide"],
  ] },
  { label: "Catalogue", rows: data.products, productOf: (product) => product, columns: [
    ["Product", (product) => product.name, (product) => named(product, product.brand, product.sku)],
    ["History", null, (product) => trend(product), "wide"],
    ["Price", (product) => product.price && Number(product.price), priced],
    ["Stock", (product) => product.state, (product) => state(product.state)],
  ] },
  { label: "Across shops", rows: data.matches, columns: [
    ["Product", (match) => match.name, (match) => noted(match.name ?? "", `Matched by ${match.evidence}`)],
    ["Offer", (match) => Number(match.price), (match) => offer(match, ""), "offer"],
    ["Other offer", (match) => Number(match.other_price), (match) => offer(match, "other_"), "offer"],
    ["Difference", (match) => match.difference && Number(match.difference), (match) => match.difference ?? "", "wide"],
  ] },
].filter((view) => view.productOf || view.rows.length);

let view = views[data.changes.length ? 0 : 1], order = null, shown = PAGE;

function compare(a, b) {
  if (a == null || b == null) return (a == null) - (b == null); // what has no value goes last
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return order.sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function row(entry) {
  const made = element("tr", {}, ...view.columns.map(([, , cell, className = ""]) => element("td", { className }, cell(entry))));
  if (view.productOf) {
    made.tabIndex = 0;
    made.onclick = () => open(view.productOf(entry), entry.variant);
    made.onkeyup = (event) => event.key === "Enter" && made.click();
  }
  return made;
}

function heading([label, key, , className = ""]) {
  const onclick = () => { order = { key, sign: order?.key === key ? -order.sign : 1 }; draw(); };
  const ariaSort = key && order?.key === key ? (order.sign > 0 ? "ascending" : "descending") : null;
  return element("th", { className, ariaSort }, element("button", { onclick, disabled: !key }, label));
}

function searchable(entry) {
  const keys = ["name", "brand", "sku", "gtin", "shop", "url", "variant", "other_name", "other_shop", "evidence"];
  return folded([entry, ...(entry.series ?? [])].flatMap((part) => keys.map((key) => part[key])).join(" "));
}

function draw(count = PAGE) {
  shown = count;
  const words = folded($("search").value).split(/\s+/).filter(Boolean);
  const rows = view.rows.filter((entry) => {
    entry.text ??= searchable(view.productOf?.(entry) ?? entry);
    return words.every((word) => entry.text.includes(word));
  });
  if (order) rows.sort((a, b) => compare(order.key(a), order.key(b)));
  [...$("tabs").children].forEach((tab, place) => { tab.ariaPressed = views[place] === view; });
  $("head").replaceChildren(...view.columns.map(heading));
  $("rows").replaceChildren(...rows.slice(0, shown).map(row));
  $("empty").hidden = rows.length > 0;
  $("more").hidden = rows.length <= shown;
  $("more").textContent = `Show more of ${rows.length.toLocaleString()}`;
}

document.title = $("title").textContent = `Prices in ${data.title}`;
$("overview").textContent = data.since ? `Changes are net, since ${data.since}.` : "Changes are those of each shop's last run.";
$("shops").append(...data.shops.map(health));
$("warnings").append(...data.warnings.map((message) => element("p", {}, message)));
$("tabs").append(...views.map((chosen) => element("button", { onclick: () => { [view, order] = [chosen, null]; draw(); } },
  `${chosen.label} (${chosen.rows.length.toLocaleString()})`)));
$("search").oninput = () => draw();
$("more").onclick = () => draw(shown + PAGE);
draw();
