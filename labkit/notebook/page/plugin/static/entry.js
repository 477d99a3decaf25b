// JupyterLab loads a plugin as a module-federation container. This one wraps plain ES modules.
(() => {
  const plugin = new URL("plugin.js", document.currentScript.src).href;
  (window._JUPYTERLAB ??= {}).labkit = {
    init() {},
    async get() {
      const loaded = await import(plugin);
      return () => ({ __esModule: true, default: loaded.default });
    },
  };
})();
