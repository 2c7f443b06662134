// The results page: how its tables show numbers, and what a click on a row, a point or a fold does.
(() => {
  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    percent: (share) => (share == null ? "" : `${Math.round(100 * share)}%`),
    twoDecimals: (value) => value?.toFixed(2) ?? "",
    naturalOrder: (one, other) => one.replaceAll(",", "").localeCompare(other.replaceAll(",", ""), "en", { numeric: true }),
    betaShade(beta) {
      if (beta == null) return null;
      const colour = beta < 0.5 ? "33 102 172" : "178 24 43";
      return { background: `rgb(${colour} / ${0.8 * Math.abs(beta - 0.5)})` };
    },
  };

  window.dash_clientside = {
    ...window.dash_clientside,
    results: {
      showCpG(rows) {
        if (!rows?.length) return window.dash_clientside.no_update;
        document.getElementById("results-values").scrollIntoView({ block: "nearest", behavior: "smooth" });
        return rows[0].c0;
      },
      // The fold may be drawn a little later than its store.
      showFold(id) {
        let frames = 300;
        const show = () => {
          const fold = document.getElementById(id);
          if (!fold?.querySelector(".card")) return frames-- && requestAnimationFrame(show);
          fold.scrollIntoView();
          fold.querySelector("a").focus({ preventScroll: true });
        };
        if (id) requestAnimationFrame(show);
        return window.dash_clientside.no_update;
      },
      clickedSize: (click) => (click ? String(click.points[0].x) : window.dash_clientside.no_update),
    },
  };
})();
