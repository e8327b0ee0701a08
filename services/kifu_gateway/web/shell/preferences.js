// Not a module, so that it runs before the first paint. The embedded table goes without it.
try {
  const { theme, language } = JSON.parse(localStorage.getItem("kifu.preferences") ?? "{}");
  if (theme) document.documentElement.dataset.theme = theme;
  if (language) document.documentElement.dataset.language = language;
} catch {
  // Storage is blocked or damaged, and the browser's own preferences hold.
}
