// Runs before a page's own scripts, and lets the renderer ask whether the page has come to rest.
(() => {
  const timers = new Map(); // id -> when it is due
  let lastChange = performance.now();
  const changed = () => { lastChange = performance.now(); };

  for (const [start, stop] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
    const nativeStart = window[start], nativeStop = window[stop];
    window[start] = function (callback, delay, ...rest) {
      const id = nativeStart.call(window, callback, delay, ...rest);
      // An interval has work to do for as long as it lives.
      timers.set(id, { due: performance.now() + (Number(delay) || 0), repeats: start === "setInterval" });
      return id;
    };
    window[stop] = function (id) {
      timers.delete(id);
      return nativeStop.call(window, id);
    };
  }
  new MutationObserver(changed).observe(document, { subtree: true, childList: true, characterData: true });

  const isSettled = (quiet, remaining) => {
    const now = performance.now();
    for (const [id, { due, repeats }] of timers) {
      if (!repeats && due + quiet < now) timers.delete(id);
      else if (due < now + remaining) return false;
    }
    const refresh = document.querySelector('meta[http-equiv="refresh" i]')?.content;
    if (refresh && /[;,]/.test(refresh) && parseFloat(refresh) * 1000 < remaining) return false;
    return document.readyState === "complete" && now - lastChange >= quiet;
  };
  // After a press, only the timers that it has set are worth waiting for.
  Object.defineProperty(window, Symbol.for("pagesight.forgetTimers"), { value: () => timers.clear() });
  Object.defineProperty(window, Symbol.for("pagesight.isSettled"), { value: isSettled });
})();
