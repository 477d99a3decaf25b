// One save at a time, soon after each edit, and never from a tab in which nothing was done.
const QUIET = 1200; // milliseconds after the last edit
const LONGEST = 10000; // milliseconds that steady typing can put a save off
const RETRY = 2000; // milliseconds between tries while the server is away
const LATER = 30000; // the same after any other failure, which JupyterLab shows each time
const TYPING = 600; // milliseconds after the last key until the kernel is told of it

const STOPPED = 424; // the status with which a hub answers for a server that is not running

// There was no answer, or only a proxy's or a hub's.
const isAway = ({ response }) => !response || response.status >= 502 || response.status === STOPPED;

export class Saver {
  edited = false; // this tab holds something of its own that the file lacks
  views = new Set(); // the notebook widgets that show this file
  #queue = Promise.resolve();
  #quiet = false;
  #since = 0;
  #timer;
  #typing;
  #warnings = []; // that the server is away, one in each view
  #jupytersRevert;

  constructor(app, context, link, words) {
    const { contents, events } = app.serviceManager;
    Object.assign(this, { app, context, contents, link, words });
    // Ctrl+S and JupyterLab's own timer come here too. Two saves at once raise "File Changed".
    const save = context.save.bind(context);
    context.save = () => this.#inTurn(() => this.#save(save));
    this.#jupytersRevert = context.revert.bind(context);
    context.revert = () => this.#revert();
    const saveAs = context.saveAs.bind(context);
    context.saveAs = async () => {
      await this.#showAllRecords().catch(console.warn);
      return saveAs();
    };

    const watch = (cell) =>
      cell.sharedModel.changed.connect((_, change) => {
        if (change.sourceChange || change.attachmentsChange) this.#type();
        else if (change.outputsChange) this.#edit();
      });
    [...context.model.cells].forEach(watch);
    context.model.cells.changed.connect((_, { newValues }) => {
      newValues.forEach(watch);
      this.#type();
    });

    const follow = () => this.#inTurn(() => this.#follow()).catch(console.warn);
    const saved = (_, { action, path }) => action === "save" && path === context.path && follow();
    events.stream.connect(saved);
    window.addEventListener("focus", follow);
    context.disposed.connect(() => {
      events.stream.disconnect(saved);
      window.removeEventListener("focus", follow);
      clearTimeout(this.#timer);
      clearTimeout(this.#typing);
    });
  }

  // Make a change that is the kernel's, not the student's.
  quietly(change) {
    const { model } = this.context;
    const { dirty } = model;
    this.#quiet = true;
    try {
      change();
    } finally {
      this.#quiet = false;
      model.dirty = dirty;
    }
  }

  // Tell the kernel now of what was typed, so that a click on Record finds the present cover.
  finishTyping() {
    if (!this.#typing) return;
    clearTimeout(this.#typing);
    this.#typing = null;
    this.link.edited();
  }

  #type() {
    if (this.#quiet) return;
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.finishTyping(), TYPING);
    this.#edit();
  }

  #edit() {
    if (this.#quiet) return;
    if (!this.edited) this.#since = Date.now();
    this.edited = true;
    this.#saveIn(Date.now() - this.#since > LONGEST ? 0 : QUIET);
  }

  #saveIn(delay) {
    const { context } = this;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.edited && context.contentsModel?.writable) context.save().catch(console.warn);
    }, delay);
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #save(save) {
    const changedOnDisk = await this.#follow().catch((failure) => this.#waitForServer(failure));
    if (this.#warnings.length) {
      for (const warning of this.#warnings.splice(0)) warning.remove();
      // A server that was started again has none of the old kernels.
      this.app.serviceManager.sessions.refreshRunning().catch(console.warn);
    }
    const { edited } = this;
    const page = () => this.context.model.getMetadata("signature")?.page;
    const before = page();
    this.edited = false;
    try {
      await save();
    } catch (failure) {
      this.edited ||= edited;
      this.#since = Date.now();
      if (!failure.name.startsWith("Modal")) this.#saveIn(isAway(failure) ? RETRY : LATER);
      throw failure;
    }
    // JupyterLab has asked. Had the student chosen to reload, the page would have a new name.
    if (changedOnDisk && before && page() === before) {
      const notice = { message: this.words().displaced, options: { autoClose: false } };
      this.app.commands.execute("apputils:notify", notice).catch(console.warn);
    }
    if (this.edited) this.context.model.dirty = true; // keys pressed during the save
  }

  // JupyterLab would show an error at each try, so it is not asked to save until the server answers.
  #waitForServer(failure) {
    if (!isAway(failure)) return false;
    this.edited = true;
    if (!this.#warnings.length) {
      this.#warnings = [...this.views].map((view) => warnIn(view, this.words().unsaved));
    }
    this.#saveIn(RETRY);
    throw failure;
  }

  // A tab with nothing of its own shows what another has saved, so that it never saves over that.
  // Resolves to whether the file still differs from the version that this tab has.
  async #follow() {
    const { context } = this;
    if (context.isDisposed) return false;
    const { hash } = await this.contents.get(context.path, { content: false, hash: true });
    const known = context.contentsModel.hash;
    if (!hash || !known || hash === known) return false;
    if (this.edited) return true;
    await this.contents.get(context.path); // which fails while only a part has been uploaded
    if (!this.edited) await this.#revert();
    return this.edited;
  }

  // After Clear All Outputs only the file has the records, and Save As writes what the page has.
  async #showAllRecords() {
    if (!this.context.contentsModel?.writable) return;
    await this.context.save();
    if (!this.edited) await this.#revert();
  }

  async #revert() {
    const places = [...this.views].filter((view) => !view.isDisposed).map(notePlace);
    await this.#jupytersRevert();
    clearTimeout(this.#typing);
    this.#typing = null;
    this.edited = false;
    this.link.hello();
    for (const goBack of places) goBack();
  }
}

// JupyterLab fetches the code for its own notices from the server, so they cannot say that it is away.
function warnIn(notebook, textContent) {
  const warning = Object.assign(document.createElement("div"), { textContent, role: "alert" });
  Object.assign(warning.style, {
    position: "absolute", inset: "auto 0 0", zIndex: 20, padding: "10px 16px",
    font: "var(--jp-ui-font-size2) var(--jp-ui-font-family)",
    color: "black", background: "var(--jp-warn-color3)",
  });
  return notebook.node.appendChild(warning);
}

// Reloading replaces every cell. Returns a function that scrolls back to the cell that was on top.
function notePlace(notebook) {
  const scroller = notebook.node.querySelector(".jp-WindowedPanel-outer");
  const top = (cell) => cell.node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  const first = notebook.widgets.find((cell) => top(cell) + cell.node.offsetHeight > 0);
  const [id, offset, active] = [first?.model.id, first && top(first), notebook.activeCell?.model.id];
  const find = (wanted) => notebook.widgets.find((cell) => cell.model.id === wanted);
  return async () => {
    if (notebook.isDisposed) return; // as Save As leaves it
    if (find(active)) notebook.activeCellIndex = notebook.widgets.indexOf(find(active));
    const cell = find(id);
    if (!cell) return;
    await notebook.scrollToItem(notebook.widgets.indexOf(cell), "start").catch(console.warn);
    // The cells above it grow as they are drawn, until the student scrolls on.
    let held = true;
    const release = () => (held = false);
    for (const kind of ["wheel", "pointerdown", "keydown"]) {
      notebook.node.addEventListener(kind, release, { once: true, capture: true });
    }
    setTimeout(release, 2000);
    while (held && !cell.isDisposed) {
      scroller.scrollTop += top(cell) - offset;
      await new Promise(requestAnimationFrame);
    }
  };
}
