// The theme is the reader's own, so it lies in neither the link nor the history. The styles do all the redrawing.

const KEY = "vitrail-theme";
const { dataset } = document.documentElement;

export function switchTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

/** As `switchTheme` on a click, and kept for the next visit. A saved trace may have no storage to keep it in. */
export function keepTheme(button) {
  dataset.theme = localStorage.getItem(KEY) ?? "";
  button.addEventListener("click", () => {
    switchTheme();
    localStorage.setItem(KEY, dataset.theme);
  });
}
