// One save at a time, soon after each edit, and never from a tab in which nothing was done.
const QUIET = 1200; // milliseconds after the last edit
const LONGEST = 10000; // milliseconds that steady typing can put a save off

export class Saver {
  edited = false; // this tab holds something of its own that the file lacks
  #queue = Promise.resolve();
  #quiet = false;
  #since = 0;
  #timer;

  constructor(context, { contents, events }, reloaded) {
    Object.assign(this, { context, contents, reloaded });
    // Ctrl+S and JupyterLab's own timer come here too. Two saves at once raise "File Changed".
    const save = context.save.bind(context);
    context.save = () => this.#inTurn(() => this.#save(save));
    const revert = context.revert.bind(context);
    this.#revert = async () => {
      await revert();
      this.edited = false;
      reloaded();
    };
    context.revert = this.#revert;

    const watch = (cell) =>
      cell.sharedModel.changed.connect((_, change) => {
        if (change.sourceChange || change.outputsChange || change.attachmentsChange) this.#edit();
      });
    [...context.model.cells].forEach(watch);
    context.model.cells.changed.connect((_, { newValues }) => {
      newValues.forEach(watch);
      this.#edit();
    });

    const follow = () => this.#inTurn(() => this.#follow()).catch(console.warn);
    const saved = (_, { action, path }) => action === "save" && path === context.path && follow();
    events.stream.connect(saved);
    window.addEventListener("focus", follow);
    context.disposed.connect(() => {
      events.stream.disconnect(saved);
      window.removeEventListener("focus", follow);
      clearTimeout(this.#timer);
    });
  }

  #revert;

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

  #edit() {
    if (this.#quiet) return;
    if (!this.edited) this.#since = Date.now();
    this.edited = true;
    clearTimeout(this.#timer);
    const writable = this.context.contentsModel?.writable;
    const save = () => this.edited && writable && this.context.save().catch(console.warn);
    this.#timer = setTimeout(save, Date.now() - this.#since > LONGEST ? 0 : QUIET);
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #save(save) {
    await this.#follow().catch(console.warn);
    const { edited } = this;
    this.edited = false;
    try {
      await save();
    } catch (failure) {
      this.edited ||= edited;
      this.#since = Date.now();
      throw failure;
    }
    if (this.edited) this.context.model.dirty = true; // keys pressed during the save
  }

  // A tab with nothing of its own shows what another has saved, so that it never saves over that.
  async #follow() {
    const { context } = this;
    if (this.edited || context.isDisposed) return;
    const { hash } = await this.contents.get(context.path, { content: false, hash: true });
    const known = context.contentsModel.hash;
    if (hash && known && hash !== known && !this.edited) await this.#revert();
  }
}
