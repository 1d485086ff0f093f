// Keeps a page current: it is fetched again, which costs little while it is unchanged, for its parts marked data-renewed.

const POLL_MS = 3000;
const FOCUSABLE = "a, button, [tabindex]";
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

let shown; // the tag of the last copy

function prepare(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  // A heatmap is one stop for the Tab key, and the arrows move within it.
  for (const table of root.querySelectorAll(".heat")) {
    table.querySelectorAll("td a").forEach((cell, index) => (cell.tabIndex = index ? -1 : 0));
  }
}

function replace(part, fresh) {
  const identity = (element) => element.getAttribute("href") ?? element.dataset.src ?? element.ariaLabel;
  const likeFocused = () => [...part.querySelectorAll(FOCUSABLE)].filter((each) => identity(each) === focused);
  const focused = part.contains(document.activeElement) ? identity(document.activeElement) : undefined;
  const place = likeFocused().indexOf(document.activeElement);
  const offsets = [...part.querySelectorAll(".scroll")].map((each) => [each.scrollLeft, each.scrollTop]);
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll(".scroll").forEach((each, index) => each.scrollTo(...(offsets[index] ?? [0, 0])));
  (likeFocused()[place] ?? likeFocused()[0])?.focus({ preventScroll: true });
}

async function renew() {
  const response = await fetch(location.href);
  if (!response.ok || response.headers.get("ETag") === shown) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  shown = response.headers.get("ETag");
  prepare(page);
  for (const part of document.querySelectorAll("[data-renewed]")) {
    const fresh = page.getElementById(part.id);
    if (!part.isEqualNode(fresh)) replace(part, fresh);
  }
  document.dispatchEvent(new Event("renewed"));
}

async function poll() {
  if (!document.hidden) {
    const isCut = await renew().then(() => false, () => true);
    document.body.classList.toggle("cut-off", isCut);
  }
  setTimeout(poll, POLL_MS);
}

addEventListener("keydown", (event) => {
  const cell = event.target.closest?.(".heat td");
  if (!cell || !(event.key in ARROWS)) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  const rows = cell.closest("table").rows;
  for (let row = cell.parentElement.rowIndex, column = cell.cellIndex; rows[row]?.cells[column]; ) {
    const next = rows[(row += down)]?.cells[(column += across)]?.querySelector(":scope:is(td) a");
    if (next) return next.focus();
  }
});

prepare(document);
if ("followed" in document.body.dataset) setTimeout(poll, POLL_MS);
