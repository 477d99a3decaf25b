// On a hub: tell the student what an update changed, or offer one. corrections.py has the words.
const STYLE = `margin: auto; max-width: min(46em, 90vw); padding: 1.5em;
  border: 1px solid var(--jp-border-color1); background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1); font: var(--jp-ui-font-size2) / 1.5 var(--jp-ui-font-family)`;
const BODY = "white-space: pre-wrap; overflow-wrap: anywhere; max-height: 60vh; overflow: auto";
const BUTTONS = "display: flex; justify-content: end; gap: 1em";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Resolves when the student has closed the notice: to true if they accepted it.
function show({ title, body, accept, close }) {
  const button = (value, words, kind) =>
    element("button", { value, className: `jp-Dialog-button jp-mod-styled ${kind}` }, words);
  const buttons = [button("close", close, accept ? "jp-mod-reject" : "jp-mod-accept")];
  if (accept) buttons.push(button("accept", accept, "jp-mod-accept"));
  const dialog = element(
    "dialog",
    { className: "labkit-notice jp-ThemedContainer", style: STYLE, ariaLabel: title },
    element("h3", { style: "margin-top: 0" }, title),
    element("p", { style: BODY }, body.replaceAll("**", "")), // a quoted question is Markdown
    element("form", { method: "dialog", style: BUTTONS }, ...buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "accept");
    }),
  );
}

export async function tellOfCorrections(app, address) {
  const { baseUrl, token } = app.serviceManager.serverSettings;
  const ask = async (method) => {
    const headers = { Authorization: `token ${token}` };
    return (await fetch(baseUrl + address, { method, headers })).json();
  };
  await app.restored;
  const notice = await ask("GET");
  if (!notice.title) return;
  if (!(await show(notice))) {
    if (!notice.accept) await ask("DELETE");
    return;
  }
  await app.commands.execute("docmanager:save-all"); // or the reload would ask about unsaved files
  document.body.inert = true; // what was typed now would go into the old version
  const failure = await ask("POST").finally(() => (document.body.inert = false));
  if (failure.title) await show(failure);
  location.reload();
}
