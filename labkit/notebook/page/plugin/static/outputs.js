// Keeps the cells' outputs as the kernel has them, and shows no widget that the kernel lacks.
const WIDGET = "application/vnd.jupyter.widget-view+json";

const mark = (output) => output.metadata?.labkit ?? {};
export const codeCells = (model) => [...model.cells].filter((cell) => cell.type === "code");
export const isLive = (output) => mark(output).live && output.data?.[WIDGET];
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

  // The verdict on an exercise's present text. Unless it `isNew`, it only replaces a line.
  placeVerdict({ cell: id, output, isNew }) {
    const cell = codeCells(this.model).find((each) => each.id === id);
    if (!cell) return;
    const before = cell.outputs.toJSON();
    const { exercise } = mark(output).check;
    const others = before.filter((each) => mark(each).check?.exercise !== exercise);
    if (isNew || others.length < before.length) {
      this.quietly(() => replace(cell, before, [...others, output]));
    }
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
