// Keeps the cells' outputs as the kernel has them, and shows no widget that the kernel lacks.
const WIDGET = "application/vnd.jupyter.widget-view+json";

const mark = (output) => output.metadata?.labkit ?? {};
const codeCells = (model) => [...model.cells].filter((cell) => cell.type === "code");
const isLive = (output) => mark(output).live && output.data?.[WIDGET];
const fingerprint = ({ data, metadata }) => JSON.stringify([data, metadata]);

// Only what differs is touched, since drawing a widget again would interrupt a drag.
function replace(cell, before, after) {
  after.forEach((output, i) => {
    if (i >= before.length) cell.outputs.add(output);
    else if (output !== before[i] && fingerprint(output) !== fingerprint(before[i])) {
      cell.outputs.set(i, output);
    }
  });
  for (let i = before.length - 1; i >= after.length; i--) cell.outputs.remove(i);
}

export class Outputs {
  constructor(model, quietly) {
    Object.assign(this, { model, quietly });
  }

  // Each widget that is not among the `live` ones gives way to its line on how to wake it.
  sleep(live) {
    const asleep = (output) => {
      if (!isLive(output) || live.includes(output.data[WIDGET].model_id)) return output;
      const { [WIDGET]: _, ...data } = output.data;
      return { ...output, data };
    };
    this.quietly(() => {
      for (const cell of codeCells(this.model)) {
        const { outputs } = cell;
        const models = Array.from({ length: outputs.length }, (_, i) => outputs.get(i));
        if (models.some(isLive)) {
          const before = outputs.toJSON();
          replace(cell, before, before.map(asleep));
        }
      }
    });
  }

  place({ displays, live }) {
    this.quietly(() => displays.forEach((display) => this.#place(display)));
    this.sleep(live);
  }

  #place({ name, cell: id, outputs }) {
    const its = (output) => mark(output).panel === name;
    const cells = codeCells(this.model);
    const cell = cells.find((c) => c.id === id) ?? cells.find((c) => c.outputs.toJSON().some(its));
    if (!cell) return;
    let before = cell.outputs.toJSON();
    // A widget needs trust, which must not reach rich outputs that came with somebody's file.
    if (!cell.trusted) {
      if (before.some((output) => output.data && !its(output))) {
        outputs = outputs.slice(1);
        outputs.unshift(...before.filter((output) => its(output) && mark(output).live));
      } else {
        cell.outputs.fromJSON((before = before.filter((output) => !its(output))));
        cell.trusted = true;
      }
    }
    const others = before.filter((output) => !its(output));
    const first = before.findIndex(its);
    others.splice(first < 0 ? others.length : first, 0, ...outputs);
    replace(cell, before, others);
  }
}

// While no panel is live, one button runs the notebook, and leaves the student where they were.
export function offerToRun(app, panel, words) {
  const { content, model, sessionContext } = panel;
  const bar = Object.assign(document.createElement("div"), { className: "labkit-offer" });
  const button = Object.assign(document.createElement("button"), {
    className: "jp-Button jp-mod-styled jp-mod-accept",
    textContent: words().run,
  });
  bar.append(words().asleep, button);
  Object.assign(bar.style, {
    position: "absolute", top: "6px", right: "24px", zIndex: 20, display: "none", gap: "12px",
    alignItems: "center", padding: "6px 6px 6px 14px", borderRadius: "4px",
    font: "var(--jp-ui-font-size1) var(--jp-ui-font-family)", color: "var(--jp-ui-font-color1)",
    background: "var(--jp-layout-color1)", boxShadow: "var(--jp-elevation-z4)",
  });
  content.node.append(bar);

  let timer;
  const update = () => {
    if (panel.isDisposed) return;
    const cells = codeCells(model);
    const live = ({ outputs }) =>
      Array.from({ length: outputs.length }, (_, i) => outputs.get(i)).some(isLive);
    const shows = (cell) => /\b(demo|explore\w*|upload)\(/.test(cell.sharedModel.getSource());
    const running = cells.some((cell) => cell.executionState === "running");
    bar.style.display = cells.some(shows) && !cells.some(live) && !running ? "flex" : "none";
  };
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(update, 200);
  };
  model.contentChanged.connect(soon);
  sessionContext.statusChanged.connect(soon);
  soon();

  button.addEventListener("click", async (event) => {
    if (event.detail > 1) return;
    bar.style.display = "none";
    const scroller = content.node.querySelector(".jp-WindowedPanel-outer");
    const [index, top] = [content.activeCellIndex, scroller.scrollTop];
    await sessionContext.ready;
    const run = app.commands.execute("notebook:run-all-cells");
    content.activeCellIndex = index;
    content.deselectAll();
    scroller.scrollTop = top;
    await run;
  });
}
