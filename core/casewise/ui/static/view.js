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
    root.innerHTML = root.shown = data.html;
    for (const e of root.querySelectorAll("[data-scroll]")) e.scrollTop = scrolled.get(e.dataset.scroll) ?? 0;
    for (const e of root.querySelectorAll("[data-link]")) if (e.dataset.link === focused) e.focus({ preventScroll: true });
    const row = root.querySelector("tr[aria-selected=true]");
    const list = row?.closest("[data-scroll]");
    if (list) list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop - 32);
  }
  root.onclick = (event) => {
    const target = event.target.closest("[data-link]");
    if (!target) return;
    const values = JSON.parse(target.dataset.link);
    if (values.act) for (const e of root.querySelectorAll("input[name]:not([type=radio], [type=checkbox]), input[name]:checked, textarea[name]")) {
      values[e.name] = e.type === "checkbox" ? [...(values[e.name] ?? []), e.value] : e.value;
    }
    setTriggerValue("link", values);
  };
  root.onkeydown = (event) => {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && event.target.matches("tr[data-link]")) event.target.click();
  };
  // One listener for the whole page presses the element that names the key, unless someone is typing.
  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, [contenteditable]")) return;
    const key = event.key === "?" ? "?" : event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
    const target = document.querySelector(`.cw [data-key="${CSS.escape(key)}"]`);
    if (target) {
      event.preventDefault();
      target.click();
    }
  };
}
