// Light or dark, as last chosen.

const THEME_KEY = "screenmind theme";

export function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch { /* It may be turned off, and the theme then lasts until the page is loaded again. */ }
}

withStorage((storage) => document.documentElement.style.colorScheme = storage.getItem(THEME_KEY) ?? "");
