// Typed signs stay signs, and pasted tables stay tables. The patterns are those of the exports:
// labkit/export/dialect.py explains them, and takes the same steps.

function replace(pattern, change, source) {
  return source.replace(new RegExp(pattern, "gmu"), (found, kept) => kept || change(found));
}

function pipeCell(cell) {
  const oneLine = cell.includes("\n") ? cell.slice(1, -1).replaceAll("\n", "<br>") : cell;
  return oneLine.replaceAll("|", "\\|");
}

function pipeTable(pasted, dialect) {
  const lines = pasted.match(new RegExp(dialect.row, "gmu"));
  const [heading, ...body] = lines.map((line) => line.split("\t").map(pipeCell));
  const width = Math.max(heading.length, ...body.map((row) => row.length));
  while (heading.length < width) heading.push("");
  const rows = [heading, heading.map(() => "---"), ...body];
  return "\n" + rows.map((row) => `| ${row.join(" | ")} |\n`).join("");
}

function withPipeTables(source, dialect) {
  return replace(dialect.table, (pasted) => pipeTable(pasted, dialect), source);
}

function prepare(source, dialect) {
  const hide = (signs) => [...signs].map((sign) => dialect.standIns[sign]).join("");
  let prepared = withPipeTables(source, dialect);
  for (const pattern of dialect.signs) prepared = replace(pattern, hide, prepared);
  return prepared;
}

function showSigns(html, dialect) {
  for (const [sign, standIn] of Object.entries(dialect.standIns)) {
    html = html.replaceAll(standIn, sign).replaceAll(encodeURI(standIn), sign); // also in a link
  }
  return html;
}

// Excel also offers a picture of the cells, which JupyterLab would paste under their text.
function pasteTablesAsText(notebook, dialect) {
  const paste = (event) => {
    const cell = notebook.activeCell;
    const editing = cell?.model.type === "markdown" && !cell.readOnly && cell.editor?.hasFocus();
    if (!editing || event.clipboardData.files.length === 0) return;
    const text = event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n");
    if (withPipeTables(text, dialect) === text) return;
    event.preventDefault();
    event.stopPropagation();
    cell.editor.replaceSelection(text);
  };
  notebook.node.addEventListener("paste", paste, true);
}

// Each notebook has its own registry of renderers, so no other document is affected.
function renderInDialect(notebook, dialect) {
  const { rendermime } = notebook;
  const usual = rendermime.markdownParser;
  if (!usual) return;
  const render = async (source) => showSigns(await usual.render(prepare(source, dialect)), dialect);
  const parser = { ...usual, render };
  rendermime.markdownParser = parser;

  // The cells that are there already have taken the usual parser, and some have been drawn with it.
  for (const cell of notebook.widgets.filter((each) => each.model.type === "markdown")) {
    cell.renderer.markdownParser = parser;
    const source = cell.model.sharedModel.getSource();
    if (!cell.isPlaceholder() && prepare(source, dialect) !== source) {
      cell.renderer.renderModel(rendermime.createModel({ data: { "text/markdown": source } }));
    }
  }
}

export function useDialect(notebook, dialect) {
  renderInDialect(notebook, dialect);
  pasteTablesAsText(notebook, dialect);
}
