// The frozen page: a picture, and the boxes of its elements. None of the page's own code is here to run.
import { $, element } from "./shared.js";

let elements = new Map(), width = 1;

const placed = (made, { x, y, width, height }) => {
  Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return made;
};
const fit = () => { $("page-view").style.zoom = Math.min(1, ($("scroller").clientWidth - 32) / width); };
new ResizeObserver(fit).observe($("scroller"));

export async function draw(id, page) {
  // A rank of 0 is unseen, 1 is an empty box, and 2 has text or a picture.
  elements = new Map(page.elements.map(([node, parent, tag, x, y, width, height, rank]) =>
    [node, { node, parent, tag, x, y, width, height, rank }]));
  width = page.width;
  $("picture").hidden = !page.picture;
  if (page.picture) {
    $("picture").src = `pictures/${id}.png`;
    await $("picture").decode().catch(() => {});
  }
  Object.assign($("page-view").style, { width: `${width}px`, height: `${page.height}px` });
  const pictured = page.picture ? $("picture").naturalHeight : 0;
  const texts = page.lines.filter(([, , y]) => y >= pictured).map(([text, x, y, width, height, size]) => {
    const line = placed(element("span", {}, text), { x, y, width, height });
    line.style.fontSize = `${size * 0.92}px`;
    return line;
  });
  const frames = [...elements.values()].filter((box) => box.y >= pictured && box.rank && ["img", "button"].includes(box.tag));
  $("lines").replaceChildren(...frames.map((box) => placed(element("div"), box)), ...texts);
  $("hover").hidden = true;
  $("scroller").scrollTop = 0;
  fit();
}

export function pointOf({ clientX, clientY }) {
  const frame = $("page-view").getBoundingClientRect(), scale = width / frame.width;
  return [(clientX - frame.left) * scale, (clientY - frame.top) * scale];
}

/** The smallest element under the pointer, with content before empty boxes. */
export function pick(event, type) {
  const [x, y] = pointOf(event);
  const size = (box) => box.width * box.height * (box.rank === 2 || type === "element" ? 1 : 50);
  let best;
  for (const box of elements.values()) {
    const holds = box.x <= x && x < box.x + box.width && box.y <= y && y < box.y + box.height;
    if (box.rank && holds && (!best || size(box) <= size(best))) best = box;
  }
  if (type === "element" || type === "link") {
    for (let box = best; box; box = elements.get(box.parent)) if (["a", "button"].includes(box.tag)) return box.node;
  }
  return best?.node;
}

export const parentOf = (node) => elements.get(elements.get(node)?.parent)?.node;
export const childOf = (node) => [...elements.values()].find((box) => box.parent === node && box.rank === 2)?.node;

export function hover(node, colour) {
  $("hover").hidden = !elements.has(node);
  if (elements.has(node)) placed($("hover"), elements.get(node)).style.setProperty("--colour", colour);
}

const ofEachNode = (mark) => mark.nodes.map((node, place) => ({ ...mark, node, isShown: mark.isShown && !place }));

export function mark(marks) {
  $("marks").replaceChildren(...marks.flatMap(ofEachNode).filter(({ node }) => elements.has(node)).map(({ node, text, colour, state, isShown }) => {
    const box = elements.get(node), made = placed(element("div", { className: state }, isShown && element("span", {}, text)), box);
    made.classList.toggle("wide", box.x + box.width > width - 120);
    made.style.setProperty("--colour", colour);
    made.dataset.node = node;
    return made;
  }));
}

export function reveal(node) {
  $("marks").querySelector(`[data-node="${node}"]`)?.scrollIntoView({ block: "nearest" });
}
