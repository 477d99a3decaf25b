// A click on an answer opens it with the caret in it, so that keys never reach the shortcuts.
const isAnswer = (model) => model.getMetadata("tags")?.includes("answer");

export function openAnswersOnClick(notebook, placeholders) {
  let opened = null; // by the first click of what may be a double click

  // A teacher's own placeholder shows itself by standing in several answers.
  function isPlaceholder(model) {
    const source = (each) => each.sharedModel.getSource().trim();
    const twins = [...notebook.model.cells].filter((c) => isAnswer(c) && source(c) === source(model));
    return placeholders.includes(source(model)) || twins.length > 1;
  }

  async function open(cell) {
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);
    notebook.deselectAll();
    cell.rendered = false;
    cell.processMessage({ type: "update-request" }); // now, since a key may come before a frame
    notebook.mode = "edit";
    const { editor, model } = cell;
    const source = model.sharedModel.getSource();
    const [anchor, head] = [isAnswer(model) && isPlaceholder(model) ? 0 : source.length, source.length];
    const takeKeys = () => {
      editor.focus();
      notebook.mode = "edit";
      if (model.sharedModel.getSource() !== source) return;
      const view = editor.editor; // CodeMirror's
      view.dispatch({ selection: { anchor, head } });
      // Just after it is shown, CodeMirror can leave the browser's own caret at the start.
      const [from, to] = [view.domAtPos(anchor), view.domAtPos(head)];
      window.getSelection().setBaseAndExtent(from.node, from.offset, to.node, to.offset);
    };
    takeKeys();
    await new Promise(requestAnimationFrame); // in which JupyterLab may move the caret
    takeKeys();
  }

  const proseAt = ({ target }) =>
    target.closest(".jp-MarkdownOutput") && !target.closest("a, summary")
      ? notebook.widgets.find((cell) => cell.node.contains(target))
      : null;

  notebook.node.addEventListener("click", (event) => {
    const cell = proseAt(event);
    const selecting = event.shiftKey || !window.getSelection().isCollapsed;
    if (cell && isAnswer(cell.model) && !selecting) open((opened = cell));
  });
  notebook.node.addEventListener("dblclick", (event) => {
    const cell = proseAt(event);
    if (cell) open(cell);
  }, true);
  // The second click would select a word of the placeholder, or land beside the editor.
  const dropSecondClick = (event) => {
    if (event.detail < 2 && event.type === "mousedown") opened = null;
    if (!opened || event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const kind of ["mousedown", "mouseup", "click", "dblclick"]) {
    notebook.node.parentNode.addEventListener(kind, dropSecondClick, true);
  }
}
