// The results table: sorting, filtering and provenance. A row is a place in the columns of dse.report.page.results_grid.
"use strict";
const Grid = (() => {
  const { add } = Page;
  const PRINTED_ROWS = 200;
  const [table, input, target, front, sorter, reverse, count, problems, filtered, more] =
    ["grid", "filter", "target", "front", "sort", "reverse", "count", "problems", "filtered", "more"].map((id) => document.getElementById(id));
  const data = JSON.parse(document.getElementById("grid-data").textContent);
  const columns = Object.fromEntries(data.columns.map((column) => [column.name, column]));
  const shown = data.shown.map((name) => columns[name]);
  const everyRow = [...columns.design.values.keys()];
  const [picks, references, failed] = [data.picks, data.references, data.failed].map((rows) => new Set(rows));
  const parameters = data.columns.filter((column) => column.name.startsWith("param_"));
  const filter = Filter(data.columns);
  const collator = new Intl.Collator("en", { numeric: true });
  const listeners = [];
  const open = new Set(Page.recalled("open"));
  let sorting = null;
  let pages = 1;
  let kept = everyRow;

  const valueOf = (column, row) => column.values[row] ?? null;
  // A row's place changes while a sweep runs, and its key does not.
  const keyOf = (row) => JSON.stringify(["design", "target", "constraint", "workload"].map((name) => valueOf(columns[name], row)));
  const headingOf = (column) => (column.unit ? `${column.label} (${column.unit})` : column.label);

  function textOf(column, row, decimals = column.decimals) {
    const value = valueOf(column, row);
    if (typeof value !== "number") return value ?? "";
    const estimated = column.apart_by.includes("activity") && valueOf(columns.activity, row) === "estimated";
    return (estimated ? "~" : "") + Page.number(value, decimals);
  }

  function order(a, b) {
    const { column, descending } = sorting;
    const [x, y] = [valueOf(column, a), valueOf(column, b)];
    if (x === null || y === null) return (x === null) - (y === null);
    for (const name of column.apart_by) {
      const apart = collator.compare(valueOf(columns[name], a) ?? "", valueOf(columns[name], b) ?? "");
      if (apart) return apart;
    }
    return (column.numeric ? x - y : collator.compare(x, y)) * (descending ? -1 : 1);
  }

  function provenance(row) {
    const parts = { Run: [], Figures: [], Parameters: [] };
    for (const column of data.columns) {
      const wanted = column.detail === "Parameters" || !shown.includes(column);
      if (!wanted || valueOf(column, row) === null || column.name === "area_unit" || valueOf(column, row) === "") continue;
      const heading = headingOf(column).replace(/\bunit\b/, valueOf(columns.area_unit, row) ?? "area unit");
      parts[column.detail].push([heading, textOf(column, row, null)]);
    }
    return { ...parts, Tools: Object.entries(data.tools[row]), Inputs: Object.entries(data.inputs[row]) };
  }

  function toggleProvenance(line, row) {
    if (open.delete(keyOf(row))) line.nextElementSibling.remove();
    else addProvenance(line, row);
    line.querySelector("button").setAttribute("aria-expanded", open.has(keyOf(row)));
    Page.remember("open", [...open]);
  }

  function addProvenance(line, row) {
    open.add(keyOf(row));
    const detail = Object.assign(document.createElement("tr"), { className: "detail" });
    const box = add(Object.assign(add(detail, "td"), { colSpan: shown.length }), "div", "", "provenance");
    box.style.width = `${table.parentElement.clientWidth - 14}px`;
    const trials = data.trials[row].length ? [data.trial_headings, ...data.trials[row]] : [];
    for (const [title, lines] of [...Object.entries(provenance(row)), ["Trials", trials]]) {
      if (!lines.length) continue;
      const part = add(box, "div", "", lines === trials ? "trials scroll" : "");
      add(part, "h4", title);
      const list = add(part, "table");
      lines.forEach((cells, down) => {
        const tr = add(list, "tr");
        cells.forEach((text, across) => add(tr, (lines === trials ? down : across) ? "td" : "th", text));
      });
    }
    line.after(detail);
  }

  // The name is never cut. Only parameters that stand in columns of their own are left to those.
  function addName(line, row) {
    const name = columns.design.values[row];
    const [, stem, settings] = name.match(/^([^(]+)(\(.*\))$/s) ?? [];
    const own = parameters.map((column) => `${column.label}=${column.values[row]}`.toLowerCase());
    const repeated = settings?.slice(1, -1).toLowerCase().split(", ").every((setting) => own.includes(setting));
    const button = Object.assign(add(add(line, "td"), "button", repeated ? stem : name), { title: name });
    if (repeated) add(button, "span", settings, "unseen");
    if (!repeated && name.length > 28) button.className = "long";
  }

  function addLine(body, row) {
    const line = add(body, "tr", "", `line${picks.has(row) ? " pick" : ""}${references.has(row) ? " reference" : ""}${failed.has(row) ? " failed" : ""}`);
    line.classList.toggle("quoted", valueOf(columns.quoted_from, row) !== null);
    line.dataset.row = row;
    addName(line, row);
    line.querySelector("button").setAttribute("aria-expanded", open.has(keyOf(row)));
    if (open.has(keyOf(row))) addProvenance(line, row);
    for (const column of shown.slice(1)) add(line, "td", textOf(column, row), column.numeric ? "number" : "");
    line.addEventListener("click", () => toggleProvenance(line, row));
  }

  const buttonOf = (row) => table.querySelector(`[data-row="${row}"] button`);

  // Adds the rows that are due and not yet there. The others stay as they are, open or in focus.
  function addLines() {
    const loaded = pages * (Page.isNarrow() ? 10 : 40);
    const most = Page.isPrinting() ? Math.max(PRINTED_ROWS, loaded) : loaded;
    const added = kept.slice(table.querySelectorAll(".line").length, most);
    for (const row of added) addLine(table.tBodies[0], row);
    Tables.fit(table);
    if (document.activeElement === more && added.length && !Page.isPrinting()) buttonOf(added[0]).focus();
    more.hidden = kept.length <= most;
    more.textContent = `Show more of the other ${Page.number(kept.length - most)} rows`;
    const choice = [target.value, front.value, input.value].filter(Boolean).join(" ");
    filtered.textContent = [
      choice && `Filtered by “${choice}”: ${count.textContent}.`,
      !more.hidden && `These are the first ${Page.number(most)} of ${Page.number(kept.length)} rows. To print more, show them on the screen first.`,
    ].filter(Boolean).join(" ");
  }

  function drawTable() {
    const focused = document.activeElement;
    const [row, scrolled] = [focused?.closest(".line")?.dataset.row, table.parentElement.scrollTop];
    if (focused === more) more.blur();
    table.tBodies[0].replaceChildren();
    addLines();
    table.parentElement.scrollTop = scrolled;
    (focused === more ? more : buttonOf(row))?.focus({ preventScroll: true });
  }

  function showMore() {
    pages *= 4;
    Page.remember("pages", pages);
    addLines();
  }

  function showSorting() {
    for (const cell of table.tHead.rows[0].cells) {
      if (cell.dataset.column === sorting?.column.name) cell.setAttribute("aria-sort", sorting.descending ? "descending" : "ascending");
      else cell.removeAttribute("aria-sort");
    }
    sorter.value = sorting?.column.name ?? "";
    reverse.hidden = !sorting;
    reverse.textContent = sorting?.descending ? "▼ Descending" : "▲ Ascending";
  }

  const controls = () => (
    { filter: input.value, target: target.value, front: front.value, sort: sorting?.column.name, descending: sorting?.descending }
  );

  function apply(pagesToShow = 1) {
    const [reading, onFront] = [filter.read(input.value), filter.read(front.value)];
    kept = everyRow.filter((row) => reading.passes(row) && onFront.passes(row) && (!target.value || columns.target.values[row] === target.value));
    if (sorting) kept.sort(order);
    if (!kept.length && !reading.problems.length) reading.problems.push("No row meets all of this.");
    problems.textContent = reading.problems.join(" ");
    input.setAttribute("aria-invalid", reading.problems.length > 0);
    count.textContent = `${Page.number(kept.length)} of ${Page.number(everyRow.length)} rows`;
    pages = pagesToShow;
    table.parentElement.scrollTop = 0;
    showSorting();
    drawTable();
    for (const listener of listeners) listener();
    Page.remember("grid", controls());
    Page.remember("pages", pages);
  }

  // Each entry of the browser's history holds the controls, so that Back and Reload bring back the rows with them.
  function recall(state) {
    if (!state) return;
    input.value = state.filter;
    for (const select of [target, front]) {
      select.value = state[select.id];
      if (select.selectedIndex < 0) select.value = "";
    }
    sorting = columns[state.sort] ? { column: columns[state.sort], descending: state.descending } : null;
  }

  function travelled({ state }) {
    const before = JSON.stringify(controls());
    recall(state?.grid);
    if (JSON.stringify(controls()) === before) Page.remember("grid", controls());
    else apply();
  }

  function sortBy(column) {
    sorting = column && { column, descending: sorting?.column === column ? !sorting.descending : column.descending };
    apply();
  }

  // A filter that keeps the first row: the start of its name, and a limit on two of its figures.
  function example() {
    const limits = shown.filter((column) => typeof valueOf(column, 0) === "number" && valueOf(column, 0) > 0 && column.unit);
    limits.sort((a, b) => (b.name === "area") - (a.name === "area"));
    const terms = limits.slice(0, 2).map((column) => {
      const step = 10 ** (Math.floor(Math.log10(valueOf(column, 0))) - 1);
      const steps = column.descending ? Math.ceil(valueOf(column, 0) / step) - 2 : Math.floor(valueOf(column, 0) / step) + 2;
      return `${filter.nameOf(column)}${column.descending ? ">" : "<"}${Number((steps * step).toPrecision(3))}`;
    });
    const [start] = columns.design.values[0].match(/^[a-z][a-z\d]{0,11}/i) ?? [];
    return [start && `${start}*`, ...terms].filter(Boolean).join(" ");
  }

  const head = add(table.tHead, "tr");
  for (const column of shown) {
    const cell = Object.assign(add(head, "th", "", column.numeric ? "number" : ""), { scope: "col" });
    Object.assign(cell.dataset, { column: column.name, label: headingOf(column) });
    const button = add(cell, "button");
    for (const part of column.label.split(/(?<=_)/)) button.append(part, document.createElement("wbr"));
    add(button, "small", column.unit);
    cell.addEventListener("click", () => sortBy(column));
    add(sorter, "option", `Sort by ${column.label}`).value = column.name;
  }
  const targets = new Set(columns.target.values);
  target.hidden = targets.size < 2;
  for (const name of targets) add(target, "option", name).value = name;
  front.hidden = !columns.pareto_front.values.length;
  if (data.fronts.length > 1) add(front, "option", "On any front").value = "front";
  for (const { letter, metrics } of data.fronts) add(front, "option", `Front ${letter}: ${metrics}`).value = `front=${letter}`;
  input.placeholder = example() ? `Filter, as in: ${example()}` : "Filter";
  for (const control of [input, target, front]) control.addEventListener("input", () => apply());
  reverse.addEventListener("click", () => sortBy(sorting.column));
  sorter.addEventListener("input", () => sortBy(columns[sorter.value]));
  more.addEventListener("click", showMore);
  table.parentElement.addEventListener("scroll", ({ target: box }) => {
    if (!more.hidden && !Page.isPrinting() && box.scrollTop > 0 && box.scrollTop + box.clientHeight > box.scrollHeight - 100) showMore();
  });
  addEventListener("popstate", travelled);
  Page.onChange(drawTable);
  recall(Page.recalled("grid"));
  apply(Page.recalled("pages"));
  const firstOpen = table.querySelector(".detail")?.previousElementSibling;
  if (firstOpen) table.parentElement.scrollTop = firstOpen.offsetTop - table.tHead.offsetHeight;

  return {
    columns, parameters, picks, valueOf, views: data.views,
    kept: () => kept,
    onFilter: (listener) => listeners.push(listener),
    // Replaces the filter's terms on a column by these, each a relation and a value.
    narrow(column, limits) {
      input.value = filter.replaced(input.value, column, limits.map((limit) => filter.nameOf(column) + limit));
      apply();
    },
  };
})();
