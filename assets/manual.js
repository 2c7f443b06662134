// On a narrow screen the manual's list of pages lies above the text, so it starts folded. Beside the text it stays open.
document.addEventListener("DOMContentLoaded", () => {
  const list = document.querySelector(".manual-pages");
  if (!list) return;
  const narrow = matchMedia("(max-width: 1000px)");
  const fit = () => (list.open = !narrow.matches);
  narrow.addEventListener("change", fit);
  fit();
  const current = list.querySelector("[aria-current]");
  if (current) list.scrollTop = current.offsetTop - list.clientHeight / 3;
});
