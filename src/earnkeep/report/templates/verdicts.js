for (const heading of document.querySelectorAll("table.sortable thead th")) {
  heading.addEventListener("click", () => {
    const isNumber = heading.classList.contains("number");
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : isNumber;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

    const key = (row) => {
      const text = row.cells[heading.cellIndex].textContent;
      if (!isNumber) return text;
      const value = parseFloat(text.replaceAll(",", "").replace("−", "-").replace("∞", "Infinity"));
      return Number.isNaN(value) ? null : value;
    };
    const compare = (a, b) => {
      if (a === null || b === null) return (a === null) - (b === null); // blanks stay last
      const order = typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true });
      return descending ? -order : order;
    };
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].sort((a, b) => compare(key(a), key(b)));
    body.replaceChildren(...rows);
  });
}

const groups = [...document.querySelectorAll("#verdicts details")].map((group) => ({
  group,
  wasOpen: group.open,
  entries: [...group.querySelectorAll("tbody tr, li")],
}));
const search = document.querySelector("#search");
search.hidden = false;
search.addEventListener("input", () => {
  const wanted = search.value.trim().toLowerCase();
  for (const { group, wasOpen, entries } of groups) {
    for (const entry of entries) {
      const name = (entry.cells?.[0] ?? entry).textContent;
      entry.hidden = !name.toLowerCase().includes(wanted);
    }
    group.hidden = entries.every((entry) => entry.hidden);
    group.open = wanted ? true : wasOpen;
  }
  document.querySelector("#no-match").hidden = groups.some(({ group }) => !group.hidden);
});
