// Whatever comes from a page or a person is set as text, never as HTML.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return made;
}

/** Rows are lists of cells. `choose` makes each row a button, and gets its number. */
export function tableRows(header, rows, choose) {
  const row = (tag, cells, properties) => element("tr", properties, ...cells.map((cell) => element(tag, { title: typeof cell === "string" ? cell : "" }, cell)));
  const acting = (n) => choose && { tabIndex: 0, onclick: () => choose(n), onkeyup: (event) => event.key === "Enter" && choose(n) };
  return [row("th", header), ...rows.map((cells, n) => row("td", cells, acting(n)))];
}

export const labeller = () => sessionStorage.labeller ?? localStorage.labeller;

/** A GET without a body, and otherwise a POST. */
export async function ask(path, body) {
  const isForm = body instanceof FormData, headers = { "X-Labeller": encodeURIComponent(labeller()) };
  const post = { method: "POST", body: isForm ? body : JSON.stringify(body) };
  if (!isForm) headers["Content-Type"] = "application/json";
  const response = await fetch(`api/${path}`, { headers, ...(body && post) }).catch(() => {
    throw new Error("The studio is not running, so this was not saved.");
  });
  const answer = await response.json().catch(() => ({ detail: "The studio failed. Its terminal says why." }));
  if (!response.ok) throw new Error(typeof answer.detail === "string" ? answer.detail : "That is not valid.");
  return answer;
}

let fading;
export function toast(message) {
  $("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => { $("toast").textContent = ""; }, 3500);
}
