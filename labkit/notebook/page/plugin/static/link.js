// The page's end of its talk with link.py.
const COMM_ID = "labkit";
const LOST = ["restarting", "autorestarting", "dead"];

export class Link {
  onKernelLost = () => {};
  #handlers = {};
  #comms = new WeakMap(); // for each connection to a kernel; a restart disposes of it

  constructor(context, root, baseUrl) {
    Object.assign(this, { context, root, baseUrl, session: context.sessionContext });
  }

  get kernel() {
    return this.session.session?.kernel;
  }

  get path() {
    return `${this.root}/${this.context.localPath}`;
  }

  // Where the server gives out the files beside the notebook.
  get folderUrl() {
    const folders = this.context.localPath.split("/").slice(0, -1);
    return `${this.baseUrl}${["files", ...folders].map(encodeURIComponent).join("/")}/`;
  }

  on(kind, handler) {
    (this.#handlers[kind] ??= []).push(handler);
  }

  start() {
    this.session.iopubMessage.connect((_, { header, content }) => {
      if (header.msg_type !== "comm_msg" || content.comm_id !== COMM_ID) return;
      const { kind, tab } = content.data;
      const mine = tab === undefined || tab === this.kernel?.clientId;
      if (mine) this.#handlers[kind]?.forEach((handler) => handler(content.data));
    });
    const lost = () => this.onKernelLost();
    this.session.statusChanged.connect((_, status) => LOST.includes(status) && lost());
    this.session.kernelChanged.connect(() => (lost(), this.hello()));
    this.session.connectionStatusChanged.connect((_, now) => now === "connected" && this.hello());
    this.context.pathChanged.connect(() => this.hello());
    this.hello();
  }

  // Tell the kernel which file this is, and ask it for the panels that are live.
  async hello() {
    const { kernel } = this;
    if (kernel?.connectionStatus !== "connected") return;
    // The kernel may not have imported labkit yet, so the path goes where labkit will look for it.
    const code = `__import__("os").environ["JPY_SESSION_NAME"] = ${JSON.stringify(this.path)}`;
    kernel.requestExecute({ code, silent: true, store_history: false, stop_on_error: false });
    await kernel.info;
    if (kernel !== this.kernel) return;
    const comm = this.#channel();
    if (kernel.supportsSubshells && comm.commsOverSubshells !== "disabled") {
      await comm.subshellStarted; // or the message would wait for the running cell
    }
    this.send("hello", { notebook: this.#code() });
  }

  // The student has typed in a cell, which may be the cover or an exercise.
  edited() {
    if (this.kernel?.connectionStatus === "connected") {
      this.send("edited", { notebook: this.#code() });
    }
  }

  // The code cells, with no outputs but the cover's.
  #code() {
    const cells = [...this.context.model.cells].filter((cell) => cell.type === "code");
    const asSaved = (cell) => {
      const source = cell.sharedModel.getSource();
      return source.includes("setup(") ? cell.toJSON() : { id: cell.id, cell_type: "code", source };
    };
    return { cells: cells.map(asSaved) };
  }

  // Resolves when the kernel has dealt with the message, or has gone.
  async send(kind, content) {
    if (!this.kernel) return;
    const sent = this.#channel().send({ kind, path: this.path, folder: this.folderUrl, ...content });
    await sent.done.catch(() => {});
  }

  // Under the widgets' target it shares their subshell, so its messages keep in order with theirs.
  #channel() {
    const { kernel } = this;
    if (this.#comms.get(kernel)?.isDisposed ?? true) {
      this.#comms.set(kernel, kernel.createComm("jupyter.widget", COMM_ID));
    }
    return this.#comms.get(kernel);
  }
}
