// Buttons that wait for their uploads, and the sample sheet's grid: pasting from a spreadsheet, and reading it out.
(() => {
  const GRID = "dataset-grid";
  const gridApi = () => window.dash_ag_grid.getApi(GRID);
  const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const loose = (text) => text.trim().toLowerCase();

  class Refused extends Error {}

  function say(text, refused = false) {
    const status = document.getElementById("dataset-grid-status");
    status.textContent = text;
    status.toggleAttribute("data-refused", refused);
  }

  function shownRows(api) {
    const rows = [];
    api.forEachNodeAfterFilterAndSort((row) => rows.push(row.data));
    return rows;
  }

  // A spreadsheet parts cells by tabs, and quotes a cell that holds a tab or a new line.
  function parsed(text) {
    const lines = [[]];
    const ended = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
    for (const [, quoted, bare, end] of ended.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/g)) {
      lines.at(-1).push((bare ?? quoted.replaceAll('""', '"')).trim());
      if (end === "\n") lines.push([]);
    }
    return lines.slice(0, -1);
  }

  // Each gives [row, its new cells] pairs, and a remark.
  function byId(lines, rowOf) {
    const known = lines.filter(([id]) => rowOf(id));
    if (new Set(known.map(([id]) => rowOf(id))).size < known.length) throw new Refused("A sample id comes twice.");
    const unknown = lines.filter(([id]) => !rowOf(id)).map(([id]) => `'${id}'`);
    const more = unknown.length > 3 ? ` and ${unknown.length - 3} more` : "";
    const skipped = unknown.length ? ` Not a sample: ${unknown.slice(0, 3).join(", ")}${more}.` : "";
    return [known.map(([id, ...cells]) => [rowOf(id), cells]), `by their ids.${skipped}`];
  }

  function inOrder(lines, rows, heading) {
    const body = lines.length > 1 && loose(lines[0][0]) === loose(heading) ? lines.slice(1) : lines;
    if (body.length > rows.length) {
      throw new Refused(`You copied ${body.length} rows, and there is room for ${rows.length}. Leave out the heading.`);
    }
    return [body.map((cells, number) => [rows[number], cells]), "from the top down. Check that your rows had this order."];
  }

  function paste(api, focus, lines) {
    const [rows, columns] = [shownRows(api), api.getAllDisplayedColumns()];
    const [exact, folded] = [(id) => id, loose].map((key) => new Map(rows.map((row) => [key(row.c0), row])));
    const rowOf = (id) => exact.get(id) ?? (folded.size === rows.length ? folded.get(loose(id)) : undefined);
    const onIds = focus.column === columns[0];
    const named = lines.filter(([id]) => rowOf(id)).length;
    const withIds = lines[0].length > 1 && (onIds ? named > 0 : named >= lines.length / 2);
    if (onIds && !withIds) throw new Refused("The sample ids come from the matrix. Paste into another column.");
    const targets = columns.slice(Math.max(1, columns.indexOf(focus.column))).map((column) => column.getColDef());
    const [filled, remark] = withIds ? byId(lines, rowOf) : inOrder(lines, rows.slice(focus.rowIndex), targets[0].headerName);
    const lacking = filled.reduce((most, [, cells]) => Math.max(most, cells.length), 0) - targets.length;
    if (lacking > 0) throw new Refused(`Add ${counted(lacking, "more column")} first.`);
    const byField = (cells) => Object.fromEntries(cells.map((cell, number) => [targets[number].field, cell]));
    api.applyTransaction({ update: filled.map(([row, cells]) => Object.assign(row, byField(cells))) });
    say(`Filled in ${counted(filled.length, "sample")}, ${remark} Not saved yet.`);
  }

  // The cell that has the keyboard, if this is a grid to fill in.
  function focusedCell() {
    const inGrid = document.activeElement?.closest(`#${GRID} .ag-cell`);
    return inGrid && document.getElementById("dataset-grid-status") ? gridApi().getFocusedCell() : null;
  }

  document.addEventListener("paste", (event) => {
    const focus = focusedCell();
    const text = event.clipboardData.getData("text/plain");
    if (!focus || !text || (event.target.matches("input") && !/[\t\n]/.test(text))) return;
    event.preventDefault();
    gridApi().stopEditing(true);
    try {
      paste(gridApi(), focus, parsed(text));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      say(`Nothing was pasted. ${error.message}`, true);
    }
  });

  document.addEventListener("keydown", (event) => {
    const focus = event.key === "d" && (event.ctrlKey || event.metaKey) && focusedCell();
    if (!focus) return;
    event.preventDefault();
    const [api, { rowIndex, column }] = [gridApi(), focus];
    if (!rowIndex || !column.getColDef().editable) return;
    const above = api.getDisplayedRowAtIndex(rowIndex - 1).data[column.getColId()];
    api.getDisplayedRowAtIndex(rowIndex).setDataValue(column, above);
    const next = Math.min(rowIndex + 1, api.getDisplayedRowCount() - 1);
    api.ensureIndexVisible(next);
    api.setFocusedCell(next, column);
  }, true);

  window.dash_clientside = {
    ...window.dash_clientside,
    datasets: {
      anyEmpty: (...boxes) => boxes.some((files) => !files?.length),
      // A sheet that is on its way, or failed, looks like none to the server.
      cannotAdd: (matrices) => !matrices?.length || Boolean(document.querySelector("#home-adding li:not([data-state='done'])")),
      gridCells(clicks) {
        if (!clicks) return window.dash_clientside.no_update;
        const api = gridApi();
        api.stopEditing();
        const columns = api.getColumnDefs();
        const rows = shownRows(api).map((row) => columns.map(({ field }) => String(row[field] ?? "")));
        return { clicks, header: columns.map(({ headerName }) => headerName), rows };
      },
    },
  };
})();
