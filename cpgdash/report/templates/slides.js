// The stage is laid out small and scaled to the window, so that text and figures grow together on a projector.
// On an upright phone it is not scaled, and presentation.css stacks each slide in one column.
(() => {
  const STAGE = { width: 1100, height: 620, leastScale: 0.35 };
  const narrow = matchMedia("(max-width: 700px) and (orientation: portrait)");
  const NARROWEST_PLOT = 640;
  const stage = document.getElementById("stage");
  const slides = [...document.querySelectorAll("main > section")];
  let current = 0;

  const buttons = slides.map((slide, number) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: slide.dataset.name });
    button.onclick = () => show(number);
    return document.getElementById("slides").appendChild(button);
  });

  async function draw() {
    const place = slides[current].querySelector(".plot");
    if (!place) return;
    const { data, layout } = structuredClone(deck.slides[place.dataset.slide].figure);
    const size = { width: Math.max(place.clientWidth, NARROWEST_PLOT), height: place.clientHeight };
    const zoom = place.clientWidth / size.width; // a figure needs room for its labels, so a phone shows it smaller
    size.height = Math.min(size.height / zoom, zoom < 1 ? 1.2 * size.width : Infinity);
    place.style.setProperty("--zoom", zoom);
    await Plotly.newPlot(place, data, { ...layout, ...size }, { displayModeBar: false, showTips: false });
    place.setAttribute("data-drawn", "");
  }

  function show(number) {
    current = Math.max(0, Math.min(slides.length - 1, number));
    slides.forEach((slide, own) => {
      slide.hidden = own !== current;
      buttons[own].setAttribute("aria-current", own === current);
    });
    if (buttons.includes(document.activeElement)) buttons[current].focus();
    location.replace(`#${current + 1}`);
    draw();
  }

  function fit() {
    if (narrow.matches) return stage.removeAttribute("style");
    // A phone's innerWidth grows with whatever overflows the window.
    const { clientWidth, clientHeight } = document.documentElement;
    const scale = Math.max(STAGE.leastScale, Math.min(clientWidth / STAGE.width, clientHeight / STAGE.height));
    const height = Math.min(clientHeight / scale, 1.4 * STAGE.height);
    Object.assign(stage.style, { width: `${clientWidth / scale}px`, height: `${height}px`, transform: `scale(${scale})` });
  }

  const toggleFullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.toLowerCase() === "f") return toggleFullScreen();
    const clicker = { PageDown: current + 1, PageUp: current - 1 };
    const arrows = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: slides.length - 1 };
    const wanted = clicker[event.key] ?? (event.target.type === "range" ? undefined : arrows[event.key]);
    if (wanted === undefined) return;
    event.preventDefault();
    show(wanted);
  });
  document.getElementById("full-screen").onclick = toggleFullScreen;
  addEventListener("resize", () => (fit(), draw()));
  fit();
  show((parseInt(location.hash.slice(1)) || 1) - 1);
})();

// The holder of a read-only link has no dashboard from which to reach the manual.
document.getElementById("glossary").hidden = !/^https?:.*\/shared\/[^/]+$/.test(location.href.split("#")[0]);
