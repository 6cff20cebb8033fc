// Axes and labels, worked out for the size and the zoom at which a chart is drawn.
"use strict";
const Layout = (() => {
  const FONT = "Helvetica, Arial, 'DejaVu Sans', sans-serif";
  const LINE = 15;
  const DISTANCES = [8, 20, 34, 52, 76, 104];
  const ANGLES = [0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240];
  const ruler = document.createElement("canvas").getContext("2d");
  const whole = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
  const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 12, notation: "compact" });

  function textWidth(text, size = 11) {
    ruler.font = `${size}px ${FONT}`;
    return ruler.measureText(text).width;
  }

  // The text in lines that are no wider than this, broken between words or before a design's parameters.
  function wrap(text, width, size = 11) {
    const lines = [];
    for (const word of text.split(/(?<= |\w\()/)) {
      const joined = lines.at(-1) + word;
      if (lines.length && textWidth(joined.trimEnd(), size) <= width) lines[lines.length - 1] = joined;
      else lines.push(word);
    }
    return lines.map((line) => line.trimEnd());
  }

  // Logarithmic where the values span a factor of 20, or most huddle at the low end.
  function axis(title, values, padding = 0.06) {
    const sorted = Float64Array.from(values).sort();
    const [low, high] = [sorted[0], sorted.at(-1)];
    const huddled = sorted[sorted.length >> 1] - low < (high - low) / 5;
    if (low > 0 && high / low > (huddled ? 4 : 20)) {
      const margin = (high / low) ** padding;
      return { title: `${title}, log scale`, low: low / margin, high: high * margin, log: true };
    }
    const half = (0.5 + padding) * (Math.max(high - low, 0.02 * Math.abs(high)) || 1);
    return { title, low: (low + high) / 2 - half, high: (low + high) / 2 + half, log: false, signed: low < 0 };
  }

  const position = (scale, value) => (scale.log ? Math.log10(value) : value);
  const share = (scale, value) =>
    (position(scale, value) - position(scale, scale.low)) / (position(scale, scale.high) - position(scale, scale.low));
  const valueAt = (scale, part) =>
    (scale.log ? scale.low * (scale.high / scale.low) ** part : scale.low + part * (scale.high - scale.low));

  // Round values for a range, densest first. A narrow range of a log axis gets even steps, as a linear one does.
  // An axis has negative ticks only if it has negative values, and not where just its margin reaches below 0.
  function* tickChoices({ low, high, log, ticks: given = [], signed = given.some(([value]) => value < 0) }) {
    if (log && high / low > 4) {
      const first = Math.floor(Math.log10(low));
      const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, index) => first + index);
      const within = (values) => values.filter((value) => low <= value && value <= high);
      for (const steps of [[1, 2, 3, 5], [1, 2, 5], [1, 3]]) {
        yield within(decades.flatMap((decade) => steps.map((step) => step * 10 ** decade)));
      }
      for (let stride = 1; ; stride += 1) yield within(decades.filter((d) => d % stride === 0).map((d) => 10 ** d));
    }
    for (let power = Math.floor(Math.log10((high - low) / 8)); ; power += 1) {
      for (const step of [1, 2, 5].map((factor) => factor * 10 ** power)) {
        const first = Math.max(signed ? -Infinity : 0, Math.ceil(low / step));
        const length = Math.max(0, Math.floor(high / step) - first + 1);
        if (length <= 8) yield Array.from({ length }, (_, index) => (first + index) * step);
      }
    }
  }

  // Values and texts of the densest ticks whose texts keep apart on an axis of this many pixels.
  function ticks(scale, pixels, upright = false) {
    const room = (text) => (upright ? 22 : textWidth(text) + 8);
    const fits = (marks) => marks.every(([value, text], index) => {
      const [before, textBefore] = marks[index - 1] ?? [];
      return !index || (share(scale, value) - share(scale, before)) * pixels >= (room(text) + room(textBefore)) / 2;
    });
    if (scale.fixed) {
      for (let stride = 1; ; stride += 1) {
        const marks = scale.ticks.filter((_, index) => index % stride === 0);
        if (fits(marks)) return marks;
      }
    }
    if (!(scale.high > scale.low) || !Number.isFinite(scale.high - scale.low)) return [];
    const format = scale.high >= (upright || pixels > 400 ? 1e6 : 1e5) ? compact : whole;
    for (const values of tickChoices(scale)) {
      const marks = values.map((value) => [value, format.format(value)]);
      if (fits(marks)) return marks;
    }
  }

  const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const holds = (box, [x, y], margin) => box[0] - margin < x && x < box[2] + margin && box[1] - margin < y && y < box[3] + margin;

  function* candidates([x, y], lines) {
    const [width, height] = [Math.max(...lines.map((line) => textWidth(line))) + 4, LINE * lines.length];
    for (const distance of DISTANCES) {
      for (const angle of ANGLES) {
        const [dx, dy] = [Math.cos, Math.sin].map((part) => Math.round(distance * part((angle * Math.PI) / 180)));
        const left = x + dx - width * (dx > 0 ? 0 : dx < 0 ? 1 : 0.5);
        const middle = y + dy + (Math.abs(dy) < Math.abs(dx) ? 0 : (Math.sign(dy) * height) / 2);
        const leader = distance > DISTANCES[0] ? [dx, dy] : null;
        const line = leader ? Array.from({ length: 12 }, (_, step) => [x + (dx * (step + 1)) / 12, y + (dy * (step + 1)) / 12]) : [];
        yield { box: [left, middle - height / 2, left + width, middle + height / 2], leader, line };
      }
    }
  }

  function placeInOrder(labels, marks, [width, height], strokes) {
    const placed = new Map();
    const [boxes, leaders] = [[], []];
    for (const label of labels) {
      const others = marks.filter(([x, y]) => Math.hypot(x - label.at[0], y - label.at[1]) > 2);
      let best = null;
      for (const spot of candidates(label.at, label.lines)) {
        const { box, line } = spot;
        const free = Math.min(box[0], box[1], width - box[2], height - box[3]) >= 0
          && !boxes.some((other) => overlap(box, other) || line.some((dot) => holds(other, dot, 1)))
          && !leaders.some((dot) => holds(box, dot, 1))
          // With no leader, it must be plain which mark is meant.
          && !others.some((mark) => holds(box, mark, spot.leader ? 6 : 15));
        if (!free) continue;
        const crosses = line.slice(2).some(([x, y]) => others.some(([a, b]) => Math.abs(a - x) < 5 && Math.abs(b - y) < 5));
        const flaws = crosses + 2 * strokes.some((stroke) => overlap(box, stroke));
        if (!best || flaws < best.flaws) best = { ...spot, flaws };
        if (!flaws) break;
      }
      if (!best) continue;
      placed.set(label, best);
      boxes.push(best.box);
      leaders.push(...best.line);
    }
    return placed;
  }

  // A box and perhaps a leader for each label that finds room, clear of the marks and if possible of the strokes.
  // Coordinates are pixels with y upwards. Earlier labels choose first, and then those that were boxed in.
  function place(labels, marks, size, strokes) {
    let best = new Map();
    let order = labels;
    for (let attempt = 0; attempt < (marks.length > 100 ? 1 : 4) && best.size < labels.length; attempt += 1) {
      const placed = placeInOrder(order, marks, size, strokes);
      if (placed.size > best.size && (attempt === 0 || placed.has(labels[0]))) best = placed;
      order = [...order].sort((a, b) => placed.has(a) - placed.has(b));
    }
    return best;
  }

  return { FONT, textWidth, wrap, axis, position, share, valueAt, ticks, place };
})();
