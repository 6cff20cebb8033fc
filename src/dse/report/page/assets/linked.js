// A scatter plot and parallel coordinates that bring out the rows that the filter keeps. A drag along an axis writes the filter.
"use strict";
(() => {
  const section = document.getElementById("linked");
  if (!section) return;
  const { add } = Page;
  const { columns } = Grid;
  const [viewChoice, xChoice, yChoice, colourChoice, joinChoice, scatter, parallel] =
    ["view", "x", "y", "colour", "join", "scatter", "parallel"].map((id) => document.getElementById(id));
  const svg = parallel.querySelector("svg");
  const PALETTE = JSON.parse(section.dataset.palette);
  const RAMP = ["#5e4fa2", "#3288bd", "#2aa889", "#8fb924", "#e69f00", "#e0562b"];
  const SHAPES = ["circle", "square", "diamond", "triangle-up", "triangle-down", "x", "star"];
  const GREY = "#8C939D";
  const CROWD = 300;
  const [PITCH, TOP, SIDE, ASIDE] = [56, 42, 22, 1.8];
  const collator = new Intl.Collator("en", { numeric: true });
  let view;
  let factors;
  let otherPower;
  let inView = false;
  let stale = true;
  let isBuilt = false;
  let marks = [];
  let lines = [];

  function valueOf(column, row) {
    return column.apart_by.includes("activity") && otherPower.has(row) ? null : Grid.valueOf(column, row);
  }

  // The values that a column takes in this view, in order.
  function levels(column) {
    const values = [...new Set(view.rows.map((row) => valueOf(column, row)))].filter((value) => value !== null && value !== "");
    return values.sort(column.numeric ? (a, b) => a - b : collator.compare);
  }

  function offer(choice, options, wanted) {
    const before = Page.recalled(choice.id);
    choice.replaceChildren();
    for (const [value, text] of options) add(choice, "option", text).value = value;
    choice.value = options.some(([value]) => value === before) ? before : wanted;
  }

  function chooseView() {
    view = Grid.views[viewChoice.value];
    otherPower = new Set(view.other_power);
    const parameters = Grid.parameters.filter((column) => levels(column).length > 1);
    const others = ["architecture", "design", "constraint"].map((name) => columns[name]);
    factors = [...parameters, ...others.filter((column) => {
      const count = levels(column).length;
      return count > 1 && count < view.rows.length && !(column.name === "design" && count === levels(columns.architecture).length);
    })];
    const metrics = Object.entries(view.headings);
    const numbers = parameters.filter((column) => column.numeric).map((column) => [column.name, column.label]);
    const names = [["", "nothing"], ...factors.map((column) => [column.name, column.label])];
    offer(xChoice, [...metrics, ...numbers], view.axes[0]);
    offer(yChoice, [...metrics, ...numbers], view.axes[1] ?? view.axes[0]);
    offer(colourChoice, names, factors[0]?.name ?? "");
    offer(joinChoice, names, view.rows.length <= 60 ? factors[1]?.name ?? "" : "");
    rebuild();
  }

  // The rows in classes of one colour: one for each value, or for each range of values where there are many.
  function classes(rows) {
    const column = columns[colourChoice.value];
    if (!column) return [{ name: "", colour: PALETTE[0], marker: SHAPES[0], rows }];
    const values = levels(column);
    const count = Math.min(values.length, column.numeric ? RAMP.length : PALETTE.length);
    const classOf = new Map(values.map((value, index) => [value, Math.floor((index * count) / values.length)]));
    const found = Array.from({ length: count }, (_, index) => {
      const own = values.filter((value) => classOf.get(value) === index);
      const range = own.length > 1 ? `${own[0]} to ${own.at(-1)}` : own[0];
      return {
        name: Grid.parameters.includes(column) ? `${column.label}=${range}` : range,
        colour: column.numeric && count > 2 ? RAMP[Math.round((index * (RAMP.length - 1)) / (count - 1))] : PALETTE[index],
        marker: SHAPES[index],
        rows: rows.filter((row) => classOf.get(valueOf(column, row)) === index),
      };
    });
    const without = rows.filter((row) => !classOf.has(valueOf(column, row)));
    return [...found, { name: `No ${column.label}`, colour: GREY, marker: "circle-open", rows: without }].filter((each) => each.rows.length);
  }

  // Runs of rows that differ in nothing but the chosen column, each in that column's order.
  function runs(rows) {
    const column = columns[joinChoice.value];
    if (!column) return [];
    const places = new Map(levels(column).map((value, index) => [value, index]));
    const ofDesign = column.name === "design" || column.name === "architecture";
    const cores = new Map(view.rows.map((row, index) => [row, view.cores[index]]));
    const stem = (row) => (ofDesign ? "" : cores.get(row));
    const held = column.name === "constraint" ? [columns.design] : [columns.constraint, ...(column.name === "design" ? [] : Grid.parameters)];
    const found = new Map();
    for (const row of rows.filter((each) => places.has(valueOf(column, each)))) {
      const key = JSON.stringify([stem(row), ...held.filter((other) => other !== column).map((other) => valueOf(other, row))]);
      if (!found.has(key)) found.set(key, []);
      found.get(key).push(row);
    }
    const inOrder = (a, b) => places.get(valueOf(column, a)) - places.get(valueOf(column, b));
    return [...found.values()].filter((run) => run.length > 1).map((run) => run.sort(inOrder));
  }

  function drawScatter(kept) {
    const [x, y] = [columns[xChoice.value], columns[yChoice.value]];
    const heading = (column) => view.headings[column.name] ?? column.label;
    const point = (row) => [Number(valueOf(x, row)), Number(valueOf(y, row))];
    const rows = view.rows.filter((row) => valueOf(x, row) !== null && valueOf(y, row) !== null);
    const describe = (row) => {
      const name = [columns.design.values[row], factors.includes(columns.constraint) && columns.constraint.values[row]];
      const figures = [x, y].map((column, index) => `${heading(column)}: ${Page.number(point(row)[index])}`);
      return [name.filter(Boolean).join(" @ "), ...figures, valueOf(columns.qualifiers, row)].filter(Boolean).join("\n");
    };
    const size = rows.length > 100 ? 6 : 9;
    const picks = { name: "Pick", colour: PALETTE.at(-1), marker: "star-open", size: 20, rows: rows.filter((row) => Grid.picks.has(row)) };
    marks = [...classes(rows), picks].filter((each) => each.rows.length).map((each) => (
      { size, ...each, points: each.rows.map(point), hover: each.rows.map(describe), dimmed: each.rows.map((row) => !kept.has(row)) }
    ));
    // Each class has its own entry in the legend, which would otherwise fade with the first of its marks.
    const keys = marks.map((each) => ({ name: each.name, colour: each.colour, marker: each.marker, size: 9, points: [], hover: [] }));
    for (const each of marks) Object.assign(each, { under: [each.name], name: "" });
    const joined = runs(rows);
    const joins = joined.flatMap((run) => [...run.map(point), [null, null]]);
    const join = columns[joinChoice.value]?.label;
    const joining = joined.length ? `A line joins rows that differ only in ${join}.` : `No two rows differ only in ${join}.`;
    scatter.querySelector(".joining").textContent = join ? joining : "";
    const notes = [...new Set(rows.flatMap((row) => valueOf(columns.qualifiers, row)?.split(", ") ?? []))];
    const footnote = notes.length ? `Rows here have notes: ${notes.slice(0, 6).join(", ")}${notes.length > 6 ? " and more" : ""}.` : "";
    scatter.querySelector(".qualified").textContent = footnote;
    const along = (index) => (rows.length ? rows.map((row) => point(row)[index]) : [1]);
    Charts.show(scatter, {
      kind: "plot", labels: [], footnote,
      series: [{ name: "", colour: GREY, marker: null, line: "straight", opacity: 0.5, joinsMarks: true, points: joins, hover: [] }, ...marks, ...keys],
      x: Layout.axis(`${heading(x)} on ${view.name}`, along(0)), y: Layout.axis(heading(y), along(1)),
    });
  }

  function draw(tag, attributes, parent = svg) {
    const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  // An axis of the parallel coordinates: where a row lies on it, its ticks, and the limits that a range of it stands for.
  function metricAxis(column, pixels) {
    const scale = Layout.axis(view.headings[column.name], view.rows.map((row) => valueOf(column, row)).filter((value) => value !== null), 0.02);
    const digits = 3 + Math.max(0, Math.floor(Math.log10(scale.high / (scale.high - scale.low))));
    const rounded = (part) => Number(Layout.valueAt(scale, part).toPrecision(digits));
    return {
      column, title: scale.title,
      share: (row) => (valueOf(column, row) === null ? null : Layout.share(scale, valueOf(column, row))),
      ticks: Layout.ticks(scale, pixels).map(([value, text]) => [Layout.share(scale, value), text]),
      limits: (from, to) => [from > 0 && `>=${rounded(from)}`, to < 1 && `<=${rounded(to)}`].filter(Boolean),
    };
  }

  function factorAxis(column, pixels) {
    const values = levels(column);
    const shares = new Map(values.map((value, index) => [value, (index + 0.5) / values.length]));
    return {
      column, title: column.label,
      share: (row) => shares.get(valueOf(column, row)) ?? null,
      ticks: Layout.ticks({ low: 0, high: 1, fixed: true, ticks: values.map((value) => [shares.get(value), value]) }, pixels),
      limits(from, to) {
        const within = values.filter((value) => from <= shares.get(value) && shares.get(value) <= to);
        if (column.numeric && within.length > 1) return [`>=${within[0]}`, `<=${within.at(-1)}`];
        return within.length ? [`=${within.map((value) => (/^[\w.-]+$/.test(value) ? value : `"${value}"`)).join("|")}`] : [];
      },
    };
  }

  function addBrush(axis, y, width) {
    const pixels = width - 2 * SIDE;
    const strip = draw("rect", { class: "strip", x: 0, y: y - 14, width, height: 28, "data-column": axis.column.name });
    const partAt = (event) => (event.clientX - svg.getBoundingClientRect().left - SIDE) / pixels;
    strip.addEventListener("pointerdown", (down) => {
      const start = partAt(down);
      const band = draw("rect", { class: "band", x: SIDE + start * pixels, y: y - 8, width: 0, height: 16 });
      const range = (event) => [start, partAt(event)].sort((a, b) => a - b);
      strip.setPointerCapture(down.pointerId);
      strip.onpointermove = (event) => {
        const [from, to] = range(event);
        band.setAttribute("x", SIDE + from * pixels);
        band.setAttribute("width", (to - from) * pixels);
      };
      strip.onpointercancel = () => band.remove();
      strip.onpointerup = (event) => {
        const [from, to] = range(event);
        // The table above changes its height, and the axis is to stay under the pointer.
        const top = svg.getBoundingClientRect().top;
        Grid.narrow(axis.column, (to - from) * pixels < 4 ? [] : axis.limits(from, to));
        scrollBy(0, svg.getBoundingClientRect().top - top);
      };
    });
  }

  function drawParallel() {
    const width = svg.parentElement.clientWidth;
    const pixels = width - 2 * SIDE;
    const metrics = [...new Set([xChoice.value, yChoice.value, ...view.axes])].filter((name) => name in view.headings);
    const axes = [...factors.map((column) => factorAxis(column, pixels)), ...metrics.map((name) => metricAxis(columns[name], pixels))];
    const pitch = Math.max(PITCH, Math.min(100, 360 / axes.length));
    const heightOf = (index) => TOP + index * pitch;
    const across = (part) => (SIDE + part * pixels).toFixed(1);
    svg.replaceChildren();
    svg.setAttribute("width", width);
    svg.setAttribute("height", heightOf(axes.length - 1) + 16);

    const segmentsOf = (row) => axes.slice(1).flatMap((axis, index) => {
      const [from, to] = [axes[index].share(row), axis.share(row)];
      return from === null || to === null ? [] : [`M${across(from)} ${heightOf(index)}L${across(to)} ${heightOf(index + 1)}`];
    });
    const segments = new Map(view.rows.map((row) => [row, segmentsOf(row)]));
    const crowd = view.rows.length > CROWD;
    if (!crowd) draw("path", { class: "dropped", d: [...new Set([...segments.values()].flat())].join("") });
    lines = classes(view.rows).map(({ colour, rows }, index, all) => {
      // Each colour is drawn a line's width aside, so that rows which run together do not hide each other.
      const transform = `translate(${ASIDE * (index - (all.length - 1) / 2)})`;
      const look = { stroke: Charts.shade(colour, Page.theme()), "stroke-opacity": crowd ? 0.5 : 0.8, "stroke-width": crowd ? 0.7 : 1.2 };
      return { rows, segments, path: draw("path", { class: "kept", transform, ...look }) };
    });
    axes.forEach((axis, index) => {
      const y = heightOf(index);
      draw("line", { x1: SIDE, x2: width - SIDE, y1: y, y2: y });
      draw("text", { class: "title", x: 2, y: y - 24 }).textContent = axis.title;
      for (const [part, text] of axis.ticks) {
        const half = Layout.textWidth(text) / 2;
        draw("line", { x1: across(part), x2: across(part), y1: y - 4, y2: y });
        draw("text", { x: Math.max(half, Math.min(width - half, across(part))), y: y - 8, "text-anchor": "middle" }).textContent = text;
      }
      addBrush(axis, y, width);
    });
  }

  // One path for each colour, in which rows that run together are drawn once.
  function showKept(kept) {
    for (const { rows, segments, path } of lines) {
      const shown = rows.filter((row) => kept.has(row));
      path.setAttribute("d", [...new Set(shown.flatMap((row) => segments.get(row)))].join(""));
      path.dataset.rows = shown.length;
    }
    for (const each of marks) each.dimmed = each.rows.map((row) => !kept.has(row));
    Charts.dim(scatter);
    const count = view.rows.filter((row) => kept.has(row)).length;
    scatter.querySelector(".count").textContent = `The filter keeps ${Page.number(count)} of ${Page.number(view.rows.length)} rows.`;
  }

  function redraw() {
    if (!stale || !(inView || Page.isPrinting())) return;
    const kept = new Set(Grid.kept());
    if (!isBuilt) {
      drawParallel();
      drawScatter(kept);
    }
    showKept(kept);
    [stale, isBuilt] = [false, true];
    parallel.dataset.drawn = "";
  }

  // The table answers first, and these views after it has been painted.
  function update() {
    stale = true;
    delete parallel.dataset.drawn;
    if (Page.isPrinting()) redraw();
    else requestAnimationFrame(() => setTimeout(redraw, 1));
  }

  function rebuild() {
    isBuilt = false;
    delete scatter.dataset.drawn;
    update();
  }

  // Where the filter keeps no row of this view but some of another, the views follow it there.
  function followFilter() {
    const kept = new Set(Grid.kept());
    const holdsSome = (each) => each.rows.some((row) => kept.has(row));
    const other = holdsSome(view) ? -1 : Grid.views.findIndex(holdsSome);
    if (other < 0) return update();
    viewChoice.value = other;
    return chooseView();
  }

  Grid.views.forEach((each, index) => { add(viewChoice, "option", each.name).value = index; });
  viewChoice.parentElement.hidden = Grid.views.length < 2;
  Page.keep([viewChoice, xChoice, yChoice, colourChoice, joinChoice]);
  viewChoice.addEventListener("input", chooseView);
  for (const choice of [xChoice, yChoice, colourChoice, joinChoice]) choice.addEventListener("input", rebuild);
  Grid.onFilter(followFilter);
  Page.onChange(rebuild);
  new IntersectionObserver((entries) => {
    inView = entries.at(-1).isIntersecting;
    redraw();
  }, { rootMargin: "300px" }).observe(section);
  chooseView();
  followFilter();
})();
