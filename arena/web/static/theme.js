// Not a module, so that it runs before the first paint.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = null;
  const apply = () => (root.dataset.theme = chosen ?? (system.matches ? "dark" : "light"));
  const withStorage = (use) => {
    try {
      use(localStorage);
    } catch {} // the browser may block it, as in another site's frame
  };

  withStorage((storage) => (chosen = storage.getItem("arena-theme")));
  apply();
  system.addEventListener("change", apply);
  addEventListener("click", (event) => {
    if (!event.target.closest?.("#theme")) return;
    chosen = root.dataset.theme === "dark" ? "light" : "dark";
    apply();
    withStorage((storage) => storage.setItem("arena-theme", chosen));
  });
}
