// Streamlit may change the address several times for one click, or for none. Back should undo one click.
if (!Object.hasOwn(history, "pushState")) {
  let acted = false;
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (acted = true), true);
  history.pushState = (...step) => {
    History.prototype[acted ? "pushState" : "replaceState"].apply(history, step);
    acted = false;
  };
  // Streamlit does nothing on a click on the open screen's own link. It should lead to the top of that screen.
  addEventListener("click", ({ target }) => {
    if (target.closest("a[data-testid=stTopNavLink]")?.pathname === location.pathname && location.search) location.search = "";
  }, true);
}

// Shows HTML that the server rendered and escaped, and reports clicks on [data-link] elements.
export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(":scope > .cw");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "cw";
  }
  if (root.shown !== data.html) {
    const scrolled = new Map([...root.querySelectorAll("[data-scroll]")].map((e) => [e.dataset.scroll, e.scrollTop]));
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.link;
    const item = () => root.querySelector("[data-item]")?.dataset.item;
    const [before, inputs] = [item(), [...root.querySelectorAll("[name]")]];
    root.innerHTML = root.shown = data.html;
    // The same item drawn again, as after masking a word in it, keeps what was picked and typed.
    for (const e of before && before === item() ? root.querySelectorAll("[name]") : []) {
      const old = inputs.find((old) => old.name === e.name && (!/radio|checkbox/.test(e.type) || old.value === e.value));
      if (old) [e.value, e.checked] = [old.value, old.checked];
    }
    for (const e of root.querySelectorAll("[data-scroll]")) e.scrollTop = scrolled.get(e.dataset.scroll) ?? 0;
    for (const e of root.querySelectorAll("[data-link]")) if (e.dataset.link === focused) e.focus({ preventScroll: true });
    const row = root.querySelector("tr[aria-selected=true]");
    const list = row?.closest("[data-scroll]");
    if (list) list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop - 32);
  }
  if (root.turn !== data.turn) [root.turn, root.busyUntil] = [data.turn, 0];

  root.onclick = (event) => {
    const language = event.target.dataset.language;
    if (language) {
      document.cookie = `casewise_language=${language}; path=/; max-age=31536000; samesite=lax`;
      location.reload();
    }
    const target = event.target.closest("[data-link]");
    if (!target || Date.now() < root.busyUntil) return;
    if (target.dataset.ask && !confirm(target.dataset.ask)) return;
    const values = JSON.parse(target.dataset.link);
    if (values.act) {
      for (const e of root.querySelectorAll("input[name]:not([type]), input[name]:checked, select[name]")) {
        values[e.name] = e.type === "checkbox" ? [...(values[e.name] ?? []), e.value] : e.value;
      }
      if (target.dataset.needs && !(target.dataset.needs in values)) return root.querySelector(`[name=${target.dataset.needs}]`).focus();
      root.busyUntil = Date.now() + 5000; // one action at a time, so that a double click is one click's worth
    }
    setTriggerValue("link", values);
  };
  // One listener for the whole page presses the element that names the key, unless someone is typing.
  document.onkeydown = (event) => {
    const at = event.target;
    const ours = at.closest(".cw");
    const typing = at.matches("input:not([type=radio], [type=checkbox]), textarea, [contenteditable]");
    const key = event.key === "?" ? "?" : event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.repeat && key === "enter") return;
    if (ours && key === "escape") return at.blur();
    if (key === "enter" && at.matches("tr[data-link]")) return at.click();
    if ((typing && !(ours && key === "enter")) || (key === "enter" && at.matches("button:focus-visible, a, summary"))) return;
    const target = document.querySelector(`.cw [data-key="${CSS.escape(key)}"]`);
    if (!target || Date.now() < target.closest(".cw").busyUntil) return;
    event.preventDefault();
    if (!target.matches("tr, summary, button")) target.focus({ preventScroll: true });
    else if (!ours) at.blur();
    target.click();
  };
}
