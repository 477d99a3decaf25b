// Running the notebook from one button, and taking the student to the cell that needs them.
import { codeCells, isLive } from "./outputs.js";

const outputsOf = ({ outputs }) => Array.from({ length: outputs.length }, (_, i) => outputs.get(i));
const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

function goTo(notebook, cell) {
  notebook.deselectAll();
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  return notebook.scrollToCell(cell, "start");
}

export function followCellLinks(notebook) {
  const follow = (event) => {
    const id = event.target.closest("[data-labkit-cell]")?.dataset.labkitCell;
    const cell = id && notebook.widgets.find((each) => each.model.id === id);
    if (!cell || (event.type === "keydown" && event.key !== "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    goTo(notebook, cell);
  };
  for (const kind of ["click", "keydown"]) notebook.node.addEventListener(kind, follow, true);
}

// The cover's cell imports labkit, so when that cell has such a sign the kernel cannot explain it.
export function explainFullWidthSigns(model, plainSigns, words) {
  function explain(cell, { evalue }) {
    const [, code, line] = /U\+([0-9A-F]{4})\b.*line (\d+)/.exec(evalue) ?? [];
    const sign = code && String.fromCodePoint(parseInt(code, 16));
    if (!(sign in plainSigns)) return;
    const text = filled(words().fullWidth, { line, sign, plain: plainSigns[sign] });
    const html = Object.assign(document.createElement("h4"), { textContent: text }).outerHTML;
    const metadata = { labkit: { screen_only: true } };
    cell.outputs.add({ output_type: "display_data", data: { "text/html": html }, metadata });
  }
  const watch = (cell) =>
    cell.outputs?.changed.connect((outputs, { type, newValues }) => {
      const error = type === "add" && newValues.find((output) => output.type === "error");
      const isLast = () => outputs.length && outputs.get(outputs.length - 1) === error;
      if (error) setTimeout(() => isLast() && explain(cell, error.toJSON()));
    });
  [...model.cells].forEach(watch);
  model.cells.changed.connect((_, { newValues }) => newValues.forEach(watch));
}

// After the server has restarted, the page still names a kernel that is gone.
async function findKernel({ sessionContext, model }) {
  await sessionContext.ready;
  await sessionContext.sessionManager.refreshRunning();
  if (!sessionContext.session?.kernel) {
    await sessionContext.changeKernel({ name: model.defaultKernelName || "python3" });
  }
  await sessionContext.session.kernel.info;
}

// Run All would select the last cell and scroll to it. This stays, or goes to the first error.
async function runInPlace(app, panel) {
  const notebook = panel.content;
  await findKernel(panel);
  const index = notebook.activeCellIndex;
  notebook.scrollToItem = async () => {};
  const run = app.commands.execute("notebook:run-all-cells");
  notebook.activeCellIndex = index;
  notebook.deselectAll();
  delete notebook.scrollToItem;
  await run;
  const hasError = ({ model }) =>
    model.type === "code" && outputsOf(model).some((output) => output.type === "error");
  const failed = notebook.widgets.find(hasError);
  if (failed) await goTo(notebook, failed);
}

function barButton(className, textContent) {
  const button = document.createElement("button");
  return Object.assign(button, { className: `jp-Button jp-mod-styled ${className}`, textContent });
}

// While no panel is live, a bar offers to run the notebook, and to fill in a blank cover.
export function offerToRun(app, panel, words) {
  const { content, model, sessionContext } = panel;
  const bar = Object.assign(document.createElement("div"), { className: "labkit-offer" });
  const run = barButton("jp-mod-accept", words().run);
  const sign = barButton("jp-mod-reject labkit-sign", "");
  bar.append(words().asleep, run);
  Object.assign(bar.style, {
    position: "absolute", top: "6px", right: "24px", zIndex: 20, display: "none", gap: "12px",
    alignItems: "center", padding: "6px 6px 6px 14px", borderRadius: "4px",
    font: "var(--jp-ui-font-size1) var(--jp-ui-font-family)", color: "var(--jp-ui-font-color1)",
    background: "var(--jp-layout-color1)", boxShadow: "var(--jp-elevation-z4)",
  });
  content.node.append(bar);

  // The server has put the folder's last cover here, if this notebook's was blank.
  const cover = () => model.getMetadata("signature")?.cover;
  const blankCover = () =>
    content.widgets.find((cell) => cell.model.sharedModel.getSource() === cover()?.blank);

  let timer;
  const update = () => {
    if (panel.isDisposed) return;
    const cells = codeCells(model);
    const live = (cell) => outputsOf(cell).some(isLive);
    const shows = (cell) => /\b(demo|explore\w*|upload)\(/.test(cell.sharedModel.getSource());
    const running = cells.some((cell) => cell.executionState === "running");
    bar.style.display = cells.some(shows) && !cells.some(live) && !running ? "flex" : "none";
    if (blankCover()) {
      sign.textContent = filled(words().useCover, cover());
      run.before(sign);
    } else {
      sign.remove();
    }
  };
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(update, 200);
  };
  model.contentChanged.connect(soon);
  sessionContext.statusChanged.connect(soon);
  soon();

  sign.addEventListener("click", () => {
    const cell = blankCover();
    if (!cell) return;
    cell.model.sharedModel.setSource(cover().filled);
    goTo(content, cell);
  });
  run.addEventListener("click", (event) => {
    if (event.detail > 1) return;
    bar.style.display = "none";
    runInPlace(app, panel).finally(soon);
  });
}
