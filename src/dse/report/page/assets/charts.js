// Draws the charts that dse.report.charts.chart describes, each when it comes into view and at the width that it has there.
"use strict";
const Charts = (() => {
  const { textWidth, position, share } = Layout;
  const SAVED_WIDTH = 560;
  const NARROW = 420;
  const LEGEND_LINE = 20;
  const OVERVIEW_HEIGHT = 260;
  const DIMMED = 0.1;
  const states = new Map();

  // Plotly reads tags and entities in any text that it is given.
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const hover = (series) => ({
    hovertext: series.hover.map((text) => plain(text).replaceAll("\n", "<br>")),
    hoverinfo: series.hover.length ? "text" : "skip",
  });
  const along = (series, index) => (series.points.length ? series.points.map((point) => point[index]) : [null]);
  const shade = (colour, theme) => theme.swaps[colour] ?? colour;
  const ticks = (marks) => ({ tickvals: marks.map((mark) => mark[0]), ticktext: marks.map((mark) => plain(mark[1])) });
  const ruled = (theme) => (
    { gridcolor: theme.grid, linecolor: theme.ink, zeroline: false, showline: true, ticks: "outside", ticklen: 3, tickangle: 0 }
  );

  function markColours(series, theme) {
    const colour = shade(series.colour, theme);
    const faint = colour + Math.round(DIMMED * 255).toString(16);
    return series.dimmed ? series.dimmed.map((dimmed) => (dimmed ? faint : colour)) : colour;
  }

  // Lines that show the spread of noise, each from one point to another.
  function spreadTrace(whiskers, color, width) {
    const ends = { points: whiskers.flatMap((whisker) => [...whisker, [null, null]]) };
    return { type: "scatter", mode: "lines", meta: "spread", showlegend: false, hoverinfo: "skip", x: along(ends, 0), y: along(ends, 1), line: { color, width } };
  }

  // The room that a legend needs under a chart, and its layout.
  function legend(names, width) {
    const entry = Math.max(0, ...names.map((name) => textWidth(name))) + 6;
    const columns = Math.max(1, Math.floor((width - 12) / (entry + 46)));
    const room = names.length ? LEGEND_LINE * Math.ceil(names.length / columns) + 6 : 0;
    const place = { xref: "container", yref: "container", x: 0.005, y: 0, yanchor: "bottom", maxheight: room + 20 };
    return [room, { showlegend: room > 0, legend: { ...place, orientation: "h", entrywidth: entry, traceorder: "normal", itemdoubleclick: false } }];
  }

  // The room that an x axis needs for its title, and that title. It may be wider than the plot, so it is an annotation.
  function xTitle(text, width, left, right) {
    const lines = Layout.wrap(text, width - 8, 12);
    const overhang = Math.max(...lines.map((line) => textWidth(line, 12))) / 2 - ((width - left - right) / 2 + right - 4);
    const annotation = {
      text: lines.map(plain).join("<br>"), font: { size: 12 }, showarrow: false,
      xref: "paper", x: 0.5, xanchor: "center", xshift: -Math.max(0, overhang), yref: "paper", y: 0, yanchor: "top", yshift: -22,
    };
    return [30 + 16 * lines.length, annotation];
  }

  // Where names would leave the bars little room, each stands above its bar.
  function bars(chart, width, theme, zoom) {
    const end = (bar) => Math.max(0, bar.value, ...bar.spread ?? []);
    const widest = Math.max(...chart.bars.map((bar) => textWidth(bar.label)));
    const above = widest > 0.42 * width;
    const [left, right, pitch] = above ? [8, 8, 36] : [widest + 12, 12, 20];
    const inner = width - left - right;
    const room = 1 - (Math.max(...chart.bars.map((bar) => textWidth(bar.text))) + 8) / inner;
    const low = Math.min(0, ...chart.bars.flatMap((bar) => [bar.value, ...bar.spread ?? []]));
    const high = low + ((Math.max(chart.mark ?? 0, ...chart.bars.map(end)) - low) / Math.max(room, 0.3) || 1);
    const places = chart.bars.map((_, index) => index);
    const common = { type: "bar", orientation: "h", width: 14 / pitch, y: places };
    const traces = chart.parts.map((part, index) => ({
      ...common, name: part.name, meta: part.name, visible: zoom.hidden?.includes(part.name) ? "legendonly" : true,
      x: chart.bars.map((bar) => bar.amounts[index]),
      marker: { color: shade(part.colour, theme), line: { width: 0 } }, hoverinfo: "text", textposition: "none",
      hovertext: chart.bars.map((bar) => `${part.name}: ${Page.number(bar.amounts[index])}`),
    }));
    if (!traces.length) {
      const marker = { color: chart.bars.map((bar) => shade(bar.colour, theme)), line: { width: 0 } };
      traces.push({ ...common, hoverinfo: "skip", x: chart.bars.map((bar) => bar.value), marker });
    }
    const whiskers = chart.bars.flatMap((bar, y) => (bar.spread ? [bar.spread.map((x) => [x, y])] : []));
    if (whiskers.length) traces.push(spreadTrace(whiskers, theme.ink, 1.2));
    const note = { xanchor: "left", xshift: 2, showarrow: false, bgcolor: theme.paper, borderpad: 0, borderwidth: 0 };
    const annotations = chart.bars.map((bar, y) => ({ ...note, x: end(bar), y, text: bar.text }));
    if (above) annotations.push(...chart.bars.map((bar, y) => ({ ...note, x: low, y, yshift: 16, text: plain(bar.label) })));
    const [titleRoom, title] = xTitle(chart.axis_title, width, left, right);
    const [legendRoom, legendLayout] = legend(chart.parts.map((part) => part.name), width);
    const mark = { type: "line", x0: chart.mark, x1: chart.mark, yref: "paper", y0: 0, y1: 1, line: { width: 1, dash: "dash", color: theme.ink } };
    return [traces, {
      ...legendLayout, barmode: "stack", dragmode: false,
      height: pitch * places.length + 8 + titleRoom + legendRoom,
      margin: { l: left, r: right, t: 8, b: titleRoom + legendRoom },
      xaxis: { ...ruled(theme), ...ticks(Layout.ticks({ low, high: high * 0.95, signed: true }, inner * 0.9)), range: [low, high], fixedrange: true },
      yaxis: {
        tickvals: places, ticktext: chart.bars.map((bar) => plain(bar.label)), showticklabels: !above, ticklabelstandoff: 4,
        range: above ? [places.length - 0.7, -0.7] : [places.length - 0.5, -0.5], showgrid: false, zeroline: false, fixedrange: true,
      },
      annotations: [...annotations, title],
      shapes: chart.mark === null ? [] : [mark],
    }, { displayModeBar: false }];
  }

  // Annotations for the labels whose points are in view.
  function labels(chart, x, y, size, theme) {
    if (!chart.labels.length) return [];
    const pixels = (point) => [share(x, point[0]) * size[0], share(y, point[1]) * size[1]];
    const inView = ([a, b]) => a >= 0 && b >= 0 && a <= size[0] && b <= size[1];
    const pointsOf = (wanted) => chart.series.filter(wanted).flatMap((series) => series.points.map(pixels));
    const stairs = pointsOf((series) => series.line === "steps");
    const strokes = stairs.slice(1).flatMap(([bx, by], index) => {
      const [ax, ay] = stairs[index];
      return [[Math.min(ax, bx), ay, Math.max(ax, bx), ay], [bx, Math.min(ay, by), bx, Math.max(ay, by)]];
    });
    const wanted = chart.labels
      .map(({ text, at }) => ({ lines: Layout.wrap(text, size[0] / 2), point: at, at: pixels(at) }))
      .filter((label) => inView(label.at));
    const placed = Layout.place(wanted, pointsOf((series) => series.marker).filter(inView), size, strokes);
    return [...placed].flatMap(([{ lines, point, at }, { box, leader }]) => {
      const anchor = { x: position(x, point[0]), y: position(y, point[1]), borderpad: 0, borderwidth: 0 };
      const label = {
        ...anchor, text: lines.map(plain).join("<br>"), align: "left", showarrow: false, bgcolor: `${theme.paper}d9`,
        xshift: box[0] + 2 - at[0], yshift: (box[1] + box[3]) / 2 - at[1], xanchor: "left", yanchor: "middle",
      };
      if (!leader) return [label];
      return [label, { ...anchor, text: "", ax: leader[0], ay: -leader[1], arrowhead: 0, arrowwidth: 0.7, arrowcolor: theme.ink, standoff: 4 }];
    });
  }

  function plot(chart, width, theme, zoom) {
    const [x, y] = [{ ...chart.x, ...zoom.x }, { ...chart.y, ...zoom.y }];
    const height = chart.height ?? (chart.labels.length > 12 ? 420 : 330);
    const isShown = (series) => ![series.name, ...series.under ?? []].some((name) => zoom.hidden?.includes(name));
    const shown = chart.series.filter(isShown);
    // A mark that the legend hides takes its label with it, and the lines that join it to others.
    const marked = new Set(shown.length < chart.series.length ? shown.flatMap((series) => (series.marker ? series.points.map(String) : [])) : []);
    const isMarked = (point) => shown.length === chart.series.length || marked.has(String(point));
    const drawn = (series) => (series.joinsMarks ? { points: series.points.map((point) => (isMarked(point) ? point : [null, null])) } : series);
    const yTicks = Layout.ticks(y, height, true);
    const [left, right, top] = [Math.max(0, ...yTicks.map((mark) => textWidth(mark[1]))) + 34, 18, 22];
    const inner = width - left - right;
    const traces = chart.series.map((series) => ({
      type: "scatter", name: plain(series.name), showlegend: Boolean(series.name), ...hover(series),
      meta: series.name, visible: isShown(series) || (series.name ? "legendonly" : false),
      x: along(drawn(series), 0), y: along(drawn(series), 1), opacity: series.opacity ?? 1,
      mode: [series.line && "lines", series.marker && "markers"].filter(Boolean).join("+"),
      marker: {
        color: markColours(series, theme), symbol: series.marker ?? "circle", size: series.size,
        line: { width: series.marker?.endsWith("-open") && series.size > 8 ? 1.8 : 0, color: shade(series.colour, theme) },
      },
      line: {
        color: shade(series.colour, theme), width: (series.line === "dotted" ? 2 : 1.6) + (series.wider ?? 0),
        shape: series.line === "steps" ? "hv" : "linear", dash: series.line === "dotted" ? "2px,2px" : "solid",
      },
    }));
    // Whiskers are broad and faint, so that none is taken for the leader of a label.
    for (const series of shown.filter((each) => each.whiskers?.length)) {
      traces.push({ ...spreadTrace(series.whiskers, shade(series.colour, theme), 3.5), opacity: 0.3 });
    }
    const named = { series: shown, labels: chart.labels.filter((label) => isMarked(label.at)) };
    const flat = (scale, marks) => ({
      ...ruled(theme), ...ticks(marks), type: scale.log ? "log" : "linear", autorange: false,
      range: [position(scale, scale.low), position(scale, scale.high)],
    });
    const [titleRoom, title] = xTitle(x.title, width, left, right);
    const [legendRoom, legendLayout] = legend(chart.series.map((series) => series.name).filter(Boolean), width);
    return [traces, {
      ...legendLayout,
      // On a phone a drag must scroll the page, until the reader takes up the zoom tool.
      dragmode: zoom.tool ?? (width < NARROW ? false : "zoom"),
      height: top + height + titleRoom + legendRoom,
      margin: { l: left, r: right, t: top, b: titleRoom + legendRoom },
      xaxis: flat(x, Layout.ticks(x, inner)),
      yaxis: { ...flat(y, yTicks), title: { text: plain(y.title), font: { size: 12 }, standoff: 6 } },
      annotations: [...labels(named, x, y, [inner, height], theme), title],
    }, { modeBarButtons: [["zoom2d", "pan2d", "autoScale2d"]], doubleClick: "autosize" }];
  }

  function space(chart, width, theme) {
    const narrow = width < NARROW;
    const wall = { show: true, opacity: 0.3, scale: 0.45 };
    const points = chart.series.map((series) => ({
      type: "scatter3d", mode: "markers", name: plain(series.name), ...hover(series),
      x: along(series, 0), y: along(series, 1), z: along(series, 2),
      marker: {
        color: shade(series.colour, theme), size: Math.min(series.size, 9) * 0.55,
        symbol: { star: "square", "circle-open": "circle" }[series.marker] ?? series.marker,
      },
      projection: { x: wall, y: wall, z: wall },
    }));
    const planes = chart.planes.map((plane) => ({
      type: "mesh3d", name: plane.name, showlegend: true, hoverinfo: "skip", color: shade(plane.colour, theme), opacity: 0.16,
      x: [0, 1, 1, 0], y: [0, 0, 1, 1], z: Array(4).fill(plane.height), i: [0, 0], j: [1, 2], k: [2, 3],
    }));
    const [xaxis, yaxis, zaxis] = chart.axes.map((axis) => ({
      ...ticks(axis.ticks), title: { text: plain(axis.title), font: { size: narrow ? 10 : 12 } }, range: [0, 1], zeroline: false,
      tickfont: { size: narrow ? 9 : 11 },
      showbackground: true, backgroundcolor: theme.wall, gridcolor: theme.faint, showspikes: true, spikethickness: 1,
    }));
    // Labels would collide as the view turns, so only the first is fixed. The others show on hover.
    const annotations = chart.labels.slice(0, 1).map(({ text, at: [x, y, z] }) => ({
      x, y, z, text: plain(text), ax: 70, ay: 30, arrowhead: 0, arrowwidth: 0.8, arrowcolor: theme.ink, standoff: 5, bgcolor: theme.paper,
    }));
    const away = narrow ? 1.25 : 1;
    const camera = { eye: { x: 1.1 * away, y: -1.8 * away, z: 0.55 * away }, center: { x: 0, y: 0, z: -0.14 } };
    const [legendRoom, legendLayout] = legend([...chart.series, ...chart.planes].map((each) => each.name), width);
    legendLayout.legend.itemsizing = "constant";
    return [[...points, ...planes], {
      ...legendLayout, height: Math.min(width, 520) + legendRoom,
      scene: { xaxis, yaxis, zaxis, annotations, camera, aspectmode: "cube" },
      margin: { l: 0, r: 0, t: 0, b: legendRoom },
    }, { modeBarButtons: [["orbitRotation", "tableRotation", "zoom3d", "resetCameraLastSave3d"]] }];
  }

  // The chart as Plotly takes it.
  function plotted(chart, width, theme, zoom) {
    const [data, layout, config] = { bars, plot, space }[chart.kind](chart, width, theme, zoom);
    layout.margin.autoexpand = false;
    return {
      data,
      layout: {
        ...layout, width, hovermode: "closest", paper_bgcolor: theme.paper, plot_bgcolor: theme.paper,
        font: { family: Layout.FONT, size: 11, color: theme.ink },
        modebar: { bgcolor: theme.paper, color: theme.faint, activecolor: theme.ink },
      },
      config: { displaylogo: false, scrollZoom: false, showTips: false, ...config },
    };
  }

  // Ticks and labels are ours, so a zoom draws the chart again for the new ranges.
  function zoomed(figure, change) {
    const state = states.get(figure);
    if (change.dragmode) state.zoom.tool = change.dragmode;
    if (!Object.keys(change).some((key) => /^[xy]axis\./.test(key))) return;
    for (const name of ["x", "y"]) {
      const range = figure.querySelector(".chart").layout[`${name}axis`].range;
      const [low, high] = range.map((end) => (state.chart[name].log ? 10 ** end : end));
      state.zoom[name] = change[`${name}axis.autorange`] ? undefined : { low, high };
    }
    chosen(figure);
  }

  // Plotly would hide only the trace that the legend names, and forget that at the next drawing.
  function toggled(figure, name) {
    const { zoom } = states.get(figure);
    const hidden = zoom.hidden ?? [];
    zoom.hidden = hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name];
    setTimeout(chosen, 0, figure);
    return false;
  }

  // A zoom is remembered with the titles of its axes, as it means nothing on others.
  const choiceOf = (figure, chart) => ["chart", figure.dataset.stem, chart.x?.title, chart.y?.title].join(" ");

  function chosen(figure) {
    const { chart, zoom } = states.get(figure);
    Page.remember(choiceOf(figure, chart), zoom);
    draw(figure);
  }

  function draw(figure) {
    const state = states.get(figure);
    const holder = figure.querySelector(".chart");
    const width = holder.clientWidth;
    state.chart ??= JSON.parse(figure.querySelector("script")?.textContent ?? "null");
    if (!width || !state.chart) return;
    state.zoom = Page.recalled(choiceOf(figure, state.chart)) ?? {};
    if (figure.classList.contains("overview")) state.chart.height = OVERVIEW_HEIGHT;
    state.look = `${width} ${Page.theme().paper}`;
    const isNew = !holder.layout;
    const picture = plotted(state.chart, width, Page.theme(), state.zoom);
    holder.style.height = `${picture.layout.height}px`;
    Plotly.react(holder, picture).then(() => {
      figure.dataset.drawn = "";
    });
    if (isNew && state.chart.kind === "plot") holder.on("plotly_relayout", (change) => zoomed(figure, change));
    if (isNew && state.chart.kind !== "space") holder.on("plotly_legendclick", ({ data, curveNumber }) => toggled(figure, data[curveNumber].meta));
  }

  function refresh(figure) {
    const state = states.get(figure);
    const due = state.inView || Page.isPrinting();
    if (due && state.look !== `${figure.querySelector(".chart").clientWidth} ${Page.theme().paper}`) draw(figure);
    // A browser grants only a few WebGL contexts, so a 3D view gives its own back when out of sight.
    if (!due && state.look && state.chart.kind === "space") {
      Plotly.purge(figure.querySelector(".chart"));
      state.look = null;
      delete figure.dataset.drawn;
    }
  }

  // A saved picture is for a paper: light, and of one width whatever the screen.
  // A saved picture leaves its caption behind, so what qualifies its figures is written above it.
  function addFootnote(layout, text) {
    const lines = [""];
    for (const word of text.split(" ")) {
      if (textWidth(`${lines.at(-1)} ${word}`) > layout.width - 8) lines.push("");
      lines[lines.length - 1] += `${word} `;
    }
    const room = 15 * lines.length + 6;
    const place = { xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "bottom", xshift: 4 - layout.margin.l, yshift: layout.margin.t };
    layout.annotations = [...layout.annotations ?? [], { ...place, text: lines.map(plain).join("<br>"), align: "left", showarrow: false }];
    layout.margin.t += room;
    layout.height += room;
  }

  function save(figure, format) {
    const { chart, zoom } = states.get(figure);
    const holder = figure.querySelector(".chart");
    const picture = plotted(chart, chart.kind === "space" ? 760 : SAVED_WIDTH, Page.LIGHT, zoom);
    if (chart.kind === "space") picture.layout.scene.camera = holder.layout.scene.camera;
    if (chart.footnote) addFootnote(picture.layout, chart.footnote);
    const { width, height } = picture.layout;
    Plotly.downloadImage(picture, { format, width, height, filename: figure.dataset.stem, scale: format === "png" ? 3 : 1 });
  }

  const observer = new IntersectionObserver((entries) => {
    for (const { target: figure, isIntersecting } of entries) {
      states.get(figure).inView = isIntersecting;
      refresh(figure);
    }
  }, { rootMargin: "300px" });
  for (const figure of document.querySelectorAll("figure:has(.chart)")) {
    states.set(figure, { chart: null, zoom: {}, look: null, inView: false });
    observer.observe(figure);
    for (const button of figure.querySelectorAll("button[data-format]")) {
      button.addEventListener("click", () => save(figure, button.dataset.format));
    }
  }
  Page.onChange(() => [...states.keys()].forEach(refresh));
  if (Page.isPrinting()) setTimeout(() => [...states.keys()].forEach(refresh));

  // Gives a figure a chart that the page made itself.
  function show(figure, chart) {
    Object.assign(states.get(figure), { chart, look: null });
    delete figure.dataset.drawn;
    refresh(figure);
  }

  // Shows which marks the chart's series now call dimmed. For thousands of marks this is much faster than a redraw.
  function dim(figure) {
    const { chart } = states.get(figure);
    for (const trace of figure.querySelectorAll(".scatterlayer .trace")) {
      const { dimmed, marker } = chart.series[trace.__data__[0].trace.index] ?? {};
      const property = marker?.endsWith("-open") ? "strokeOpacity" : "fillOpacity";
      for (const mark of dimmed ? trace.querySelectorAll(".point") : []) mark.style[property] = dimmed[mark.__data__.i] ? DIMMED : 1;
    }
  }

  return { show, dim, shade };
})();
