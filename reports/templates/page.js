// Sorts tables, copies commands, and opens folded parts for links and for print. Pages are whole without it.
const order = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = (cell.dataset.sort ?? cell.textContent).trim();
  if (text === "" || ["undefined", "failed", "not scored"].includes(text)) return null;
  const number = parseFloat(text.replace(/^[<>] ?|,/g, ""));
  return cell.matches(".name, .prose, .method") || Number.isNaN(number) ? text : number;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b : order.compare(a, b));
  });
  body.append(...keyed.map(([, row]) => row));
}

for (const heading of document.querySelectorAll(".sortable thead th:not(:has(a))")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

for (const block of navigator.clipboard ? document.querySelectorAll(".reproduce pre") : []) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(block.firstChild.textContent).then(
      () => (button.textContent = "Copied"),
      () => getSelection().selectAllChildren(block.firstChild),
    ),
  );
  block.append(button);
}

// In a notebook's frame, a link to a part of this page would otherwise load the notebook.
if (location.protocol === "about:") {
  document.head.append(Object.assign(document.createElement("base"), { href: "about:srcdoc" }));
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  for (let node = target; node; node = node.parentElement) if (node.open === false) node.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open], .look-up)");
  closed.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => closed.forEach((part) => (part.open = false)), { once: true });
});
