// What every page shares: the tab's title, downloads of figures and tables, plots without WebGL, and the Tab key in tables.
(() => {
  // Before the first paint, so that a dark page does not flash white.
  const chosen = localStorage.getItem("mantine-color-scheme-value");
  const dark = chosen === "dark" || (chosen !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  document.documentElement.dataset.mantineColorScheme = dark ? "dark" : "light";

  let shownPath = location.pathname;
  window.dash_clientside = {
    ...window.dash_clientside,
    shell: {
      setTitle(title) {
        document.title = title;
      },
      // After a move to another page, start from its top: for the eye, and for the Tab key.
      arrive(path) {
        if (path === shownPath) return;
        shownPath = path;
        window.scrollTo(0, 0);
        document.getElementById("page").focus({ preventScroll: true });
      },
    },
  };

  function saveFigure(holder, format) {
    const plot = holder.querySelector(".js-plotly-plot");
    if (!plot) return;
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
    window.Plotly.downloadImage(plot, { format, filename: holder.dataset.name, setBackground: "opaque", ...size });
  }

  // A spreadsheet would run text that starts like a formula.
  const asText = (value) => (typeof value === "string" && /^\s*[=+\-@]/.test(value) && isNaN(value) ? `'${value}` : value);

  function saveTable(holder) {
    window.dash_ag_grid.getApi(holder.dataset.grid).exportDataAsCsv({
      fileName: `${holder.dataset.name}.csv`,
      processCellCallback: ({ value }) => asText(value),
      processHeaderCallback: ({ column, api }) => asText(api.getDisplayNameForColumn(column, "csv")),
    });
  }

  // A table is one stop for the Tab key, and the arrows move within it. AG Grid would stop at every cell.
  function tabPastTable(event) {
    const table = event.target.closest(".ag-root-wrapper");
    if (event.key !== "Tab" || !table || event.target.matches("input")) return;
    event.stopPropagation();
    table.inert = true;
    setTimeout(() => (table.inert = false));
  }
  document.addEventListener("keydown", tabPastTable, { capture: true });

  // Remote desktops often lack WebGL. Plotly then covers the plot with a notice, which style.css animates so that it is
  // noticed here, and the points are drawn as SVG instead.
  document.addEventListener("animationstart", ({ animationName, target }) => {
    const plot = animationName === "no-webgl" && target.closest(".js-plotly-plot");
    if (!plot || !plot.data.some(({ type }) => type === "scattergl")) return;
    const traces = plot.data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
    target.remove();
    window.Plotly.react(plot, traces, plot.layout);
  });

  document.addEventListener("click", ({ target }) => {
    const format = target.closest("[data-save]")?.dataset.save;
    if (format === "csv") saveTable(target.closest("[data-name]"));
    else if (format) saveFigure(target.closest("[data-name]"), format);
  });
})();
