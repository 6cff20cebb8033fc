// Reads the filter: words and limits, all of which must hold. What cannot be read is left out and explained.
"use strict";
const Filter = (() => {
  const RELATIONS = {
    "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
    "=": (a, b) => a === b, "!=": (a, b) => a !== b,
  };
  const MIRRORED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
  const SPELLINGS = [[/≤|=</g, "<="], [/≥|=>/g, ">="], [/≠|<>/g, "!="], [/==/g, "="], [/[“”]/g, '"'], [/\u2212/g, "-"]];
  const MULTIPLES = { k: 3, m: 6, g: 9 };
  const OTHER_NAMES = { frequency: "fmax", freq: "fmax", mhz: "fmax", ff: "ffs", flipflops: "ffs", lut: "luts", id: "run_id" };
  const TERM = /([\w/-]*(?:~[^\s<>=!]+)?)\s*(<=|>=|!=|<|>|=)\s*((?:"[^"]*"|[^\s"])*)|-?"[^"]*"|\S+/g;
  const AMOUNT = /^([+-]?[\d.,'_]*\d[.]?(?:e[+-]?\d+)?)(.*)$/;

  class Unreadable extends Error {}

  function distance(a, b) {
    let row = [...Array(b.length + 1).keys()];
    for (const [i, letter] of [...a].entries()) {
      const next = [i + 1];
      for (const [j, other] of [...b].entries()) next.push(Math.min(row[j] + (letter !== other), row[j + 1] + 1, next[j] + 1));
      row = next;
    }
    return row.at(-1);
  }

  // 15,000 and 1,500,000 have thousands separators. 1,5 and 0,125 have a decimal comma.
  function numberFrom(text) {
    const digits = text.replace(/['_]/g, "");
    const grouped = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits);
    return Number(grouped ? digits.replaceAll(",", "") : digits.replace(",", "."));
  }

  const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const isGlob = (text) => /[*?]/.test(text);

  // A pattern for whole lines of text, in which * stands for any characters and ? for one. Parameters may follow.
  function glob(text) {
    const parts = text.split(/\*+/).map((part) => part.split("?").map(literally).join("."));
    return new RegExp(`^${parts.join(".*")}(\\(.*\\))?$`, "m");
  }

  // The power of ten that a typed unit stands for, or undefined. `m` is mW for a power, and a million for a count.
  function powerOf(typed, scales) {
    if (Object.hasOwn(scales, typed)) return scales[typed];
    const begun = Object.keys(scales).find((name) => typed.length === 1 && name.length > 1 && name[0] === typed && name !== "ge");
    return begun ? scales[begun] : Object.hasOwn(MULTIPLES, typed) ? MULTIPLES[typed] : undefined;
  }

  return function filterFor(columns) {
    const byName = new Map();
    for (const column of columns) {
      const names = [column.label.replaceAll(" ", "_"), column.alias, column.name].map((name) => name.toLowerCase().replaceAll("-", "_"));
      // A parameter gives way to a column of the same name, unless it is typed in its own letter case.
      for (const name of names) if (!byName.has(name)) byName.set(name, column);
    }
    for (const column of columns) if (column.alias !== column.alias.toLowerCase()) byName.set(column.alias, column);
    const valuesOf = (name) => byName.get(name).values;
    const areaUnits = valuesOf("area_unit");
    const fronts = byName.get("pareto_front");
    const texts = columns.filter((column) => !column.numeric && column.values.length && column !== fronts);
    const haystacks = valuesOf("design").map((_, row) => texts.map((column) => column.values[row] ?? "").join("\n").toLowerCase());
    const unitNames = new Set(columns.flatMap((column) => Object.values(column.scales).flatMap(Object.keys)));
    for (const name of [...Object.keys(MULTIPLES), "ge", "kge", "lut", "luts"]) unitNames.add(name);

    // A heading as a table prints it, beside a relation: its words, perhaps the clock of a power, and perhaps its unit.
    const spaced = (label) => label.toLowerCase().replace(/[\s-]+/g, " ");
    const byLabel = new Map(columns.toReversed().map((column) => [spaced(column.label), column]));
    const labels = [...byLabel.keys()].sort((a, b) => b.length - a.length).map((label) => literally(label).replaceAll(" ", "[\\s-]+"));
    const units = [...new Set([...unitNames, ...columns.map((column) => column.unit)])].filter(Boolean).map(literally);
    const printed = `(${labels.join("|")})(?:\\s+at\\s+(?:own\\s+\\w+|[\\d.,]+\\s+MHz))?(?:\\s*\\(([^()=]+)\\)|\\s+(${units.join("|")}))?`;
    const HEADINGS = [`(?<=^|[\\s,;(<>=])${printed}(?=\\s*(?:[<>=]|!=))`, `(?<=\\d\\w*\\s*[<>]=?\\s*)${printed}(?=\\s|$)`]
      .map((heading) => new RegExp(`"[^"]*"|${heading}`, "gi"));

    // The heading as one word. A unit that is not the column's own follows it, as in area~kge.
    function asName(all, label, bracketed, bare) {
      if (!label || /^\w+$/.test(all)) return all;
      const column = findColumn(label) ?? byLabel.get(spaced(label));
      const unit = (bracketed ?? bare ?? column.unit).replaceAll(" ", "").toLowerCase();
      return unit === column.unit.replaceAll(" ", "").toLowerCase() ? nameOf(column) : `${nameOf(column)}~${unit}`;
    }

    function findColumn(withUnit) {
      const [typed] = withUnit.split("~");
      const name = typed.toLowerCase().replaceAll("-", "_").replace("/", "_per_");
      return byName.get(typed) ?? byName.get(name) ?? byName.get(OTHER_NAMES[name]);
    }

    function unknownColumn(typed) {
      const names = columns.filter((column) => column.values.length).map((column) => column.alias);
      const apart = (name) => distance(typed.toLowerCase(), name.toLowerCase());
      const near = names.reduce((best, name) => (apart(name) < apart(best) ? name : best));
      const hint = apart(near) <= 2 ? `Did you mean “${near}”?` : `Choose from: ${names.join(", ")}.`;
      return new Unreadable(`There is no column “${typed}”. ${hint}`);
    }

    function numberTest(column, relation, text, headingUnit = "") {
      const [, digits, ownUnit] = text.match(AMOUNT) ?? [];
      const unit = ownUnit && (!headingUnit || ownUnit !== "k") ? ownUnit : headingUnit;
      const amount = numberFrom(digits ?? "?") * (headingUnit && ownUnit === "k" ? 1000 : 1);
      if (!Number.isFinite(amount)) throw new Unreadable(`${column.alias} needs a number, not “${text}”.`);
      const bounds = new Map();
      for (const [areaUnit, scales] of Object.entries({ "": { "": 0 }, ...column.scales })) {
        const power = powerOf(unit, scales);
        if (power !== undefined) bounds.set(areaUnit, Number((amount * 10 ** power).toPrecision(15)));
      }
      if (!bounds.size) {
        const units = Object.keys(column.scales).filter(Boolean);
        const own = column.name === "area" && units.length ? units.join(" or ") : column.unit || "plain numbers";
        throw new Unreadable(`${column.alias} is in ${own}, not “${unit}”.`);
      }
      const exact = relation === "=" || relation === "!=";
      return (row) => {
        const bound = bounds.get(column.apart_by.includes("area_unit") ? areaUnits[row] ?? "" : "");
        const value = column.values[row];
        if (value === null || bound === undefined) return false;
        // A figure also equals what the table prints for it.
        const printed = exact && column.decimals !== null && Number(value.toFixed(column.decimals)) === bound;
        return RELATIONS[relation](printed ? bound : Number(value), bound);
      };
    }

    function textTest(column, relation, text) {
      if (relation in MIRRORED) throw new Unreadable(`${column.alias} is text, so it takes = or !=, not ${relation}.`);
      const known = new Set(column.values.map((value) => value?.toLowerCase()));
      const pattern = glob(text);
      let matches = (value) => value?.includes(text) ?? false;
      if (column === fronts) matches = (value) => value?.split(" ").includes(text) ?? false;
      else if (known.has(text)) matches = (value) => value === text;
      else if (isGlob(text)) matches = (value) => value !== undefined && pattern.test(value);
      if (![...known].some(matches)) throw new Unreadable(`No row has the ${column.alias} “${text}”.`, { cause: relation });
      return (row) => matches(column.values[row]?.toLowerCase()) === (relation === "=");
    }

    function wordTest(typed) {
      const negated = /^[-!]./.test(typed);
      const word = (negated ? typed.slice(1) : typed).replaceAll('"', "").toLowerCase();
      if (word === "or" || word === "||") throw new Unreadable("Every term must hold. For a choice, write status=met|missed.");
      const quoted = typed.includes('"');
      if (word === "front" && !quoted && fronts.values.length) return (row) => (fronts.values[row] !== null) !== negated;
      const pattern = isGlob(word) && !quoted && glob(word);
      if (pattern && haystacks.some((text) => pattern.test(text))) return (row) => pattern.test(haystacks[row]) !== negated;
      if (haystacks.some((text) => text.includes(word))) return (row) => haystacks[row].includes(word) !== negated;
      const column = findColumn(word);
      if (column) throw new Unreadable(`${column.alias} needs a limit, such as ${column.alias}${column.numeric ? "<100" : "=…"}.`);
      throw new Unreadable(`No row contains “${word}”.`, { cause: negated ? "!=" : "=" });
    }

    // The values of a choice. A comma parts them too, unless it belongs to a value that some row has, such as 1,024.
    function choices(column, relation, text, unit) {
      if (relation in MIRRORED || !text.includes(",")) return [text];
      const isOneValue = column.numeric
        ? AMOUNT.test(text) && !/[a-z].*,/.test(text) && Number.isFinite(numberFrom(text.match(AMOUNT)[1])) && [...haystacks.keys()].some(numberTest(column, "=", text, unit))
        : column.values.some((value) => value?.toLowerCase().includes(text));
      return isOneValue ? [text] : text.split(",").filter(Boolean);
    }

    function limitTest(name, relation, typed, problems) {
      const column = findColumn(name);
      const text = typed.replaceAll('"', "").toLowerCase();
      const literal = `${name}${relation}${text}`.toLowerCase();
      if (!column && name && haystacks.some((haystack) => haystack.includes(literal))) return wordTest(literal);
      if (!name) throw new Unreadable(`Put a column before “${relation}${typed}”, as in area${relation}${typed || 100}.`);
      if (!column) throw unknownColumn(name);
      if (!text) throw new Unreadable(`Put a value after “${name}${relation}”.`);
      if (!column.values.length) throw new Unreadable(`No row has a value for ${column.alias}.`);
      const [, unit] = name.split("~");
      const values = text.split("|").flatMap((each) => choices(column, relation, each, unit));
      const tests = values.flatMap((each) => {
        try {
          return [(column.numeric ? numberTest : textTest)(column, relation, each, unit)];
        } catch (error) {
          // One value of a choice that no row has leaves the others in force.
          if (!error.cause) throw error;
          problems.push(error.message);
          return [];
        }
      });
      return (row) => (relation === "!=" ? tests.every((test) => test(row)) : tests.some((test) => test(row)));
    }

    // The terms of a filter, however they were spaced and joined.
    function terms(typed) {
      let text = SPELLINGS.reduce((changed, [from, to]) => changed.replace(from, to), typed);
      for (const heading of HEADINGS) text = text.replace(heading, asName);
      text = text.replace(/(?<=(?<![<>])=\s*[\d.,]*\d(?:,\s+[\d.]+)*,)\s+(?=[\d.]+(?![^\s,]|\s*[<>]))/g, "");
      // Quoted text stays as it is, and so does the comma in target=ecp5,ice40.
      text = text.replace(/("[^"]*"|(?<=(?<![<>])=\s*[^\s<>=()]+),(?=[^\s,<>=!]+(?![^\s,]|\s*[<>=!])))|[();]|&+|,(?!\d)|(?<=\s|^)(?:and|@)(?=\s|$)/gi, (_, quoted) => quoted ?? " ");
      text = text.replace(/(?<=[<>=]\s*\d{1,3}(?:\s\d{3})*)\s(?=\d{3}(?![\d<>]|\s*[<>]))/g, "");
      // 100 < area < 200 is area > 100 area < 200.
      text = text.replace(/(?<=^|[^<>=\s]\s+)(\d\S*?)\s*([<>]=?)\s*([a-z][\w/-]*(?:~[^\s<>=!]+)?)(\s*[<>])?/gi,
        (_, amount, relation, name, next) => `${name}${MIRRORED[relation]}${amount}${next ? ` ${name}${next}` : ""}`);
      text = text.replace(/([<>=]\s*[\d.,]+)\s+([^\s<>=!]+)(?![^\s]|\s*[<>=!])/g,
        (all, limit, unit) => (unitNames.has(unit.toLowerCase()) ? limit + unit : all));
      return [...text.matchAll(TERM)].map(([all, name, relation, value]) => ({ all, name, relation, value }));
    }

    function read(typed) {
      const [tests, problems] = [[], []];
      for (const { all, name, relation, value } of terms(typed)) {
        try {
          tests.push(relation ? limitTest(name, relation, value, problems) : wordTest(all));
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
          // Text that was understood, but is in no row, keeps no row. Any other fault narrows nothing.
          if (error.cause === "=") tests.push(() => false);
          problems.push(error.cause ? error.message : `${error.message} That term is left out.`);
        }
      }
      return { passes: (row) => tests.every((test) => test(row)), problems };
    }

    // The filter with these terms in place of those that it had on the column.
    function replaced(typed, column, added) {
      const kept = terms(typed).filter(({ name }) => !name || findColumn(name) !== column);
      return [...kept.map((term) => term.all), ...added].join(" ");
    }

    // The name by which the filter knows a column.
    const nameOf = (column) => (findColumn(column.alias) === column ? column.alias : column.name);

    return { read, replaced, nameOf };
  };
})();
