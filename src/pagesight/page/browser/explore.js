// What a shopper's hand does on a page. It is evaluated anew in each document, and keeps its state on the window.
window[Symbol.for("pagesight.hand")] ??= (() => {
  const MENUS = "header, nav, aside, [role=navigation], [role^=menu], [class*=menu i], [id*=menu i], [class*=nav i], [id*=nav i]";
  const BUTTONS = 'button, summary, [role=button], [onclick], a:not([href]), a[href="#"], a[href^="javascript:"]';
  const OPENERS = "[aria-haspopup], [aria-expanded=false], [class*=burger i]";
  const frames = async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); };
  const all = selector => [...document.querySelectorAll(selector)];
  const addressOf = link => URL.parse(link.getAttribute("href") ?? link.dataset.href, document.baseURI)?.href ?? "";
  const watchTimers = () => window[Symbol.for("pagesight.forgetTimers")]?.();

  // While it is held, the page stays where it is, and tells where it would have gone.
  let isHeld = false;
  const destinations = [];
  window.navigation?.addEventListener("navigate", event => {
    if (!isHeld || !event.cancelable) return;
    event.preventDefault();
    if (!event.formData) destinations.push(event.destination.url);
  });
  window.open = address => void (address && destinations.push(new URL(address, document.baseURI).href));

  const scrolls = box => box.scrollHeight > box.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const panes = () => {
    const around = new Set();
    for (let box of all("a[href], img")) while ((box = box.parentElement) && !around.has(box)) around.add(box);
    return [document.scrollingElement, ...[...around].filter(scrolls)];
  };

  const isLink = element => element.matches("a[href]") && !element.matches(BUTTONS);
  const isPressable = element =>
    element.matches(BUTTONS) || (getComputedStyle(element).cursor === "pointer" && !element.querySelector("a[href]"));
  const submits = element => element.form && element.type !== "button";
  const names = element => [element.innerText.slice(0, 60), element.ariaLabel, element.id, element.className].join(" ");
  const isHarmless = (element, risky) => !submits(element.closest("button, input") ?? element) && !risky.test(names(element));
  const firstSeen = new Map(); // a menu's control -> the round in which it appeared
  const tried = new Set();
  const menuControls = risky => {
    const inMenus = all(`:is(${MENUS}):not(html, body) :is(a, li, span, div, ${BUTTONS})`);
    const isOffered = element => element.matches("li, a") || element.matches(OPENERS) || isPressable(element);
    return [...all(OPENERS), ...inMenus].filter(element =>
      !tried.has(element) && element instanceof HTMLElement && element.checkVisibility() && isOffered(element)
      && !element.closest("footer") && isHarmless(element, risky));
  };

  // A drop-down may wait for its form's button. That is pressed only where the form merely asks for an address.
  const choose = (option, menu) => {
    option.selected = true;
    for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, {bubbles: true}));
    const buttons = [...menu.form?.elements ?? []].filter(field => field.type === "submit" && field.checkVisibility());
    if (buttons.length === 1 && menu.form.method === "get") buttons[0].click();
  };

  return {
    // Each link's address and text, and each picture.
    links: () => [
      all("a[href], [data-href]").map(link => [addressOf(link), link.textContent.trim().slice(0, 60)]),
      all("img").map(picture => picture.src + picture.alt),
    ],
    hold: isOn => { isHeld = isOn; },
    destinations: () => destinations.splice(0),

    // By less than a window, since a list may keep only the rows that are in view.
    async scroll() {
      watchTimers();
      const hasMoved = panes().map(pane => {
        const top = pane.scrollTop;
        pane.scrollBy({top: 0.8 * Math.min(pane.clientHeight, innerHeight), behavior: "instant"});
        return pane.scrollTop > top;
      });
      await frames();
      return hasMoved.includes(true);
    },

    press(control) {
      watchTimers();
      if (control.matches("option")) choose(control, control.closest("select"));
      else if (control.checkVisibility()) control.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
    },

    // The newest control comes first, since a submenu goes when its menu is closed.
    async openMenu(riskyWords) {
      const risky = new RegExp(riskyWords, "i"), controls = menuControls(risky);
      for (const control of controls) if (!firstSeen.has(control)) firstSeen.set(control, tried.size);
      const rank = control => 4 * firstSeen.get(control) + 2 * control.matches(OPENERS) + !isLink(control) * isPressable(control);
      const control = controls.reduce((best, other) => (rank(other) > rank(best) ? other : best), controls[0]);
      if (!control) return false;
      watchTimers();
      // As a pointer would, it touches the innermost part and all around that.
      let part = control;
      while (part.firstElementChild instanceof HTMLElement && !part.matches("a, button")) part = part.firstElementChild;
      const touched = [];
      for (let outer = part; outer !== control.parentElement; outer = outer.parentElement) touched.push(outer);
      for (const type of ["pointerover", "mouseover"]) part.dispatchEvent(new MouseEvent(type, {bubbles: true}));
      for (const element of touched) {
        tried.add(element);
        for (const type of ["pointerenter", "mouseenter"]) element.dispatchEvent(new MouseEvent(type));
      }
      const link = part.closest("a[href]");
      const mayBePressed = touched.every(element => isHarmless(element, risky)) && !(link && isLink(link));
      if (mayBePressed && touched.some(element => element.matches(OPENERS) || isPressable(element))) part.click();
      await frames();
      return true;
    },
  };
})()
