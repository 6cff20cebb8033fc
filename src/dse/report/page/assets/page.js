// What every part of the page shares: the theme, the medium (wide, narrow or paper), the reader's choices, and numbers as text.
"use strict";
const Page = (() => {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const phone = matchMedia("screen and (max-width: 700px)");
  const paper = matchMedia("print");
  const LIGHT = { ink: "#1c2430", paper: "#ffffff", grid: "#e4e7eb", wall: "#f5f7f9", faint: "#c9ced6", swaps: {} };
  const DARK = {
    ink: "#e3e8ee", paper: "#14181e", grid: "#303843", wall: "#1c222a", faint: "#414a57",
    swaps: { "#000000": "#e3e8ee", "#0072B2": "#2f8fdd", "#56B4E9": "#9bd7f7", "#D55E00": "#f0762b" },
  };
  const listeners = [];
  // The reader's choices are kept in the browser's history, from which Reload brings them back.
  const choices = { ...history.state };
  let printing = false;
  let width = innerWidth;

  const isDark = () => !printing && (choices.dark ?? prefersDark.matches);

  function remember(name, value) {
    choices[name] = value;
    history.replaceState(choices, "");
  }

  function changed() {
    root.dataset.theme = isDark() ? "dark" : "light";
    root.classList.toggle("printing", printing);
    for (const listener of listeners) listener();
  }

  function setPrinting(value) {
    if (printing === value) return;
    printing = value;
    changed();
  }

  prefersDark.addEventListener("change", changed);
  paper.addEventListener("change", () => setPrinting(paper.matches));
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(paper.matches));
  addEventListener("resize", () => {
    if (printing || width === innerWidth) return;
    width = innerWidth;
    changed();
  });
  printing = paper.matches;
  changed();

  const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, roundingMode: "halfEven" });
  const formats = [];
  function withDecimals(count) {
    formats[count] ??= new Intl.NumberFormat("en", { minimumFractionDigits: count, maximumFractionDigits: count, roundingMode: "halfEven" });
    return formats[count];
  }

  return {
    LIGHT,
    theme: () => (isDark() ? DARK : LIGHT),
    isPrinting: () => printing,
    isNarrow: () => !printing && phone.matches,
    // Calls the listener whenever the theme, the width or the medium has changed.
    onChange: (listener) => listeners.push(listener),
    remember,
    recalled: (name) => choices[name],
    toggleTheme() {
      remember("dark", !isDark());
      changed();
    },
    // Gives each select the value that it had before a reload, if it still offers that, and remembers its changes.
    keep(selects) {
      for (const select of selects) {
        const value = choices[select.id];
        if ([...select.options].some((option) => option.value === value)) select.value = value;
        select.addEventListener("input", () => remember(select.id, select.value));
      }
    },
    // Users' text only ever goes into textContent.
    add(parent, tag, text = "", className = "") {
      const element = parent.appendChild(document.createElement(tag));
      element.textContent = text;
      if (className) element.className = className;
      return element;
    },
    // With that many decimals, or else to four significant digits and every digit before the point.
    number(value, decimals = null) {
      // Rounded as Python rounds, from the exact value, so that a figure reads the same in every table.
      const exact = value.toFixed(40);
      if (decimals !== null) return withDecimals(decimals).format(exact);
      const size = Math.abs(value);
      if (size >= 1e15 || (size > 0 && size < 1e-6)) return value.toExponential(3);
      return (size >= 999.95 ? withDecimals(0) : fourDigits).format(exact);
    },
  };
})();
