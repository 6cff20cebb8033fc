// Shows one explained row, or two side by side, each with its area as a treemap.
"use strict";
(() => {
  const section = document.getElementById("inside");
  const panels = [...section.querySelectorAll(".panel")];
  const choices = ["left", "right"].map((id) => document.getElementById(id)).filter(Boolean);
  const palette = JSON.parse(section.dataset.palette);
  const colours = new Map();
  const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  // A module has one colour in both rows.
  function colourOf(module) {
    if (!colours.has(module)) colours.set(module, palette[colours.size % palette.length]);
    return colours.get(module);
  }

  // Of two treemaps in one unit, the smaller covers as much less of the page as it has less area.
  function draw(holder, _, holders) {
    const alike = holders.filter((other) => other.dataset.unit === holder.dataset.unit);
    const side = Math.sqrt(holder.dataset.area / Math.max(...alike.map((other) => other.dataset.area)));
    const scale = alike.length > 1 ? "Both rows are drawn to one scale." : "The rows' units differ, so they have no common scale.";
    holder.parentElement.querySelector(".scale").textContent = holders.length > 1 ? scale : "";
    const tiles = JSON.parse(holder.nextElementSibling.textContent);
    const theme = Page.theme();
    const trace = {
      type: "treemap",
      domain: { x: [0, side], y: [1 - side, 1] },
      branchvalues: "remainder",
      ids: tiles.map((_, place) => `tile${place}`),
      parents: tiles.map((tile) => (tile.parent === null ? "" : `tile${tile.parent}`)),
      labels: tiles.map((tile) => asText(`${tile.name}: ${tile.module}`)),
      values: tiles.map((tile) => tile.own_area),
      text: tiles.map((tile) => asText(tile.figures).replaceAll(", ", "<br>")),
      textinfo: "label+text",
      hoverinfo: "label+text+percent root",
      marker: {
        colors: tiles.map((tile) => (tile.parent === null ? theme.grid : colourOf(tile.module))),
        line: { color: theme.paper },
        pad: { t: 22, l: 3, r: 3, b: 3 },
      },
      pathbar: { visible: false },
    };
    const layout = { width: holder.clientWidth, height: 340, margin: { t: 0, l: 0, r: 0, b: 0 }, paper_bgcolor: theme.paper };
    Plotly.react(holder, [trace], layout, { displayModeBar: false }).then(() => { holder.dataset.drawn = ""; });
  }

  function show() {
    const chosen = choices.map((choice) => choice.value);
    panels.forEach((panel, place) => {
      panel.style.order = chosen.indexOf(String(place));
      panel.hidden = !chosen.includes(String(place));
    });
    [...section.querySelectorAll(".panel:not([hidden]) .area-map")].forEach(draw);
    section.querySelectorAll(".panel:not([hidden]) table").forEach(Tables.fit);
  }

  Page.keep(choices);
  for (const choice of choices) choice.addEventListener("change", show);
  Page.onChange(show);
  show();
})();
