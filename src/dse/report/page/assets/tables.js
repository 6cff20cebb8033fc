// Keeps every column and row of every table within reach, on a phone and on paper too.
"use strict";
const Tables = (() => {
  const { add } = Page;

  // Where a table is too wide and cannot well be scrolled, each row becomes a block of labelled values.
  function fit(table) {
    table.classList.remove("stacked");
    if (!Page.isNarrow() && !Page.isPrinting()) return;
    if (table.offsetWidth <= table.parentElement.clientWidth + 1) return;
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.dataset.label ?? cell.textContent);
    for (const row of table.tBodies[0].rows) {
      [...row.cells].forEach((cell, index) => { cell.dataset.label = headings[index]; });
    }
    table.classList.add("stacked");
  }

  for (const listing of document.querySelectorAll(".listing")) {
    const table = listing.querySelector("table");
    const more = listing.querySelector(".more");
    const data = () => JSON.parse(listing.querySelector("script").textContent);
    const choice = `listing ${listing.dataset.stem}`;
    listing.open = Page.recalled(choice) ?? (listing.open && !(Page.isNarrow() && table.tBodies[0].rows.length > 10));
    listing.querySelector("summary").addEventListener("click", () => Page.remember(choice, !listing.open));

    more?.addEventListener("click", () => {
      const [body] = table.tBodies;
      const before = body.rows.length;
      const classes = [...table.tHead.rows[0].cells].map((cell) => cell.className);
      for (const cells of data().rest) {
        const row = add(body, "tr");
        cells.forEach((text, index) => add(row, "td", text, classes[index]));
      }
      fit(table);
      Object.assign(body.rows[before], { tabIndex: -1 }).focus();
      more.hidden = listing.querySelector(".cut").hidden = true;
    });
    for (const button of listing.querySelectorAll("button[data-format]")) {
      button.addEventListener("click", () => {
        const { format } = button.dataset;
        const href = URL.createObjectURL(new Blob([data()[format]]));
        Object.assign(document.createElement("a"), { href, download: `${listing.dataset.stem}.${format}` }).click();
      });
    }
    listing.addEventListener("toggle", () => fit(table));
    Page.onChange(() => fit(table));
    fit(table);
  }
  document.getElementById("theme").addEventListener("click", Page.toggleTheme);

  return { fit };
})();
