// The page's side of labkit: only what the kernel cannot do. See docs/developing.md.
import { openAnswersOnClick } from "./answers.js";
import { followControls } from "./controls.js";
import { tellOfCorrections } from "./corrections.js";
import { useDialect } from "./dialect.js";
import { Link } from "./link.js";
import { Outputs } from "./outputs.js";
import { explainFullWidthSigns, followCellLinks, offerToRun } from "./running.js";
import { Saver } from "./saving.js";
import { followStrokes } from "./strokes.js";

const pageConfig = JSON.parse(document.getElementById("jupyter-config-data").textContent);
const config = pageConfig.labkit;
const documents = new Map(); // a notebook's context → what all its views share

// The same rule as `uses_labkit` in Python.
function usesLabkit(model) {
  const imports = (cell) =>
    cell.type === "code" && /\b(import|from) +labkit\b/.test(cell.sharedModel.getSource());
  return Boolean(model.getMetadata("labkit")) || [...model.cells].some(imports);
}

function adopt(app, context, words) {
  const link = new Link(context, config.root, app.serviceManager.serverSettings.baseUrl);
  const saver = new Saver(app, context, link, words);
  const outputs = new Outputs(context.model, (change) => saver.quietly(change));
  link.onKernelLost = () => outputs.sleep([]);
  link.on("outputs", (message) => outputs.place(message));
  link.on("verdict", (message) => outputs.placeVerdict(message));
  link.on("save", async ({ number, everything }) => {
    const others = [...documents.values()].map((other) => other.saver);
    const savers = new Set([saver, ...others.filter((other) => everything && other.edited)]);
    const saves = Promise.all([...savers].map((each) => each.context.save()));
    const error = await saves.then(() => "", (failure) => String(failure.message || failure));
    link.send("saved", { number, error });
  });
  explainFullWidthSigns(context.model, config.plainSigns, words);
  outputs.sleep([]);
  link.start();
  context.disposed.connect(() => documents.delete(context));
  return { link, saver };
}

function serve(app, panel) {
  const { context } = panel;
  const words = () => config.words[context.model.getMetadata("labkit")?.lang] ?? config.words.en;
  if (!documents.has(context)) documents.set(context, adopt(app, context, words));
  const { link, saver } = documents.get(context);
  saver.views.add(panel.content);
  panel.node.addEventListener("pointerdown", () => saver.finishTyping(), true);
  followControls(panel, link, config.uploadLimit, words);
  followStrokes(panel.node, link);
  openAnswersOnClick(panel.content, Object.values(config.words).map((each) => each.placeholder));
  offerToRun(app, panel, words);
  followCellLinks(panel.content);
  useDialect(panel.content, config.dialect);
}

export default {
  id: "labkit:plugin",
  autoStart: true,
  activate(app) {
    if (!config) return; // the server's extension is switched off
    if (pageConfig.labkitCorrections) {
      tellOfCorrections(app, pageConfig.labkitCorrections).catch(console.warn);
    }
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(panel, context) {
        // A new notebook becomes labkit's when its student types the import.
        const look = () => {
          if (panel.isDisposed || !usesLabkit(context.model)) return;
          context.model.contentChanged.disconnect(look);
          serve(app, panel);
        };
        context.ready.then(() => {
          context.model.contentChanged.connect(look);
          look();
        });
      },
    });
  },
};
