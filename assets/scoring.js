// The Score page: calls are shown only under the values that gave them, and typed values outlast a change of panel.
(() => {
  // Patients' values are held in memory, not in the browser's storage, so they go when the person signs out.
  let typed = null;

  function rememberTyped(text, unit, blank) {
    typed = { text: text === blank || !text.trim() ? null : text, unit };
  }

  // The page's own table loses its unfilled lines and gains those of the new panel. Any other table stays as it is.
  function fittedTo(blank, text) {
    const [heading, ...lines] = text.trimEnd().split("\n");
    const [blankHeading, ...wanted] = blank.trimEnd().split("\n");
    const firstCell = (line) => line.split(",")[0].trim();
    if (!heading.startsWith(`${firstCell(blankHeading)},`)) return text;
    const filled = lines.filter((line) => !/^[^,]*,[,\s]*$/.test(line));
    const present = new Set(filled.map(firstCell));
    const commas = heading.replace(/[^,]/g, "");
    const added = wanted.map(firstCell).filter((cpg) => !present.has(cpg));
    return [heading, ...filled, ...added.map((cpg) => cpg + commas), ""].join("\n");
  }

  function restoreTyped(blank) {
    const unchanged = window.dash_clientside.no_update;
    return typed ? [typed.text ? fittedTo(blank, typed.text) : unchanged, typed.unit] : [unchanged, unchanged];
  }

  // Comparing with what the answer was made from also catches an answer that arrives late, or never.
  function hideStaleCalls(answered, way, model, dataset, unit, text, known) {
    if (!answered) return [false, true];
    const fields = way === "typed" ? { way, model, unit, text, known } : { way, model, dataset };
    const differs = (name) => JSON.stringify(answered[name] ?? null) !== JSON.stringify(fields[name] ?? null);
    const stale = Object.keys(fields).some(differs);
    const retyped = way === "typed" && answered.way === way && ["text", "known"].some(differs);
    return [stale, !retyped];
  }

  // On a laptop the calls appear below the edge of the window.
  function showCalls(calls) {
    const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
    setTimeout(() => {
      const top = document.getElementById("score-calls")?.getBoundingClientRect().top;
      // Typed values stay in sight above their calls. A dataset's calls come under several remarks, and get more room.
      const room = document.getElementById("score-text")?.offsetParent ? 320 : innerHeight - 140;
      if (calls && top > innerHeight - room) scrollBy({ top: top - innerHeight + room, behavior });
    }, 100);
  }

  const scoring = { rememberTyped, restoreTyped, hideStaleCalls, showCalls };
  window.dash_clientside = { ...window.dash_clientside, scoring };

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    probability: (share) => (share == null ? "" : share > 0.999 ? ">99.9%" : share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`),
    probabilityShade: (share) => ({ background: `color-mix(in srgb, var(--accent) ${24 * (share ?? 0)}%, transparent)` }),
    fourDigits: (number) => number?.toLocaleString("en", { maximumSignificantDigits: 4 }) ?? "",
  };
})();
