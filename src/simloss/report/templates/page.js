// A column's heading sorts its table: up, down, and back to the first order.
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = cell.dataset.value ?? cell.firstChild?.textContent.trim() ?? "";
  if (text === "" || text === "–") return null;
  return Number.isNaN(parseFloat(text)) ? text : parseFloat(text);
}

function compare(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null); // gaps come last either way
  return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
}

for (const table of document.querySelectorAll(".scroll table")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.tHead.lastElementChild.cells];
  if (rows.length < 2) continue;
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.title = "Sort by this column";
    heading.append(button);
    heading.addEventListener("click", () => {
      const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      for (const each of headings) each.removeAttribute("aria-sort");
      if (!next) return body.append(...rows);
      heading.setAttribute("aria-sort", next);
      const sign = next === "ascending" ? 1 : -1;
      const key = (row) => sortKey(row.cells[column]);
      body.append(...[...rows].sort((a, b) => compare(key(a), key(b), sign)));
    });
  });
}
