// What the kernel must know of the controls, and cannot learn from the widgets alone.
const suffix = (node, start) =>
  [...node.classList].find((name) => name.startsWith(start))?.slice(start.length);

export const idOf = (node) => Number(suffix(node.closest(".labkit-panel"), "labkit-id-"));

// A slider's last move can still be held back in the page when a click is sent. So just before
// the click goes what the page shows of each control that was touched since the last one.
function tellBeforeClicks(root, link) {
  const touched = new Map(); // a knob's node → the part of it that was touched last
  const note = ({ target }) => {
    const playing = target.closest?.(".labkit-stepper .widget-play");
    const knob = playing?.parentNode.querySelector(".labkit-knob") ?? target.closest?.(".labkit-knob");
    if (knob) touched.set(knob, target.matches("input[type=text]") ? target : null);
  };
  for (const kind of ["pointerdown", "keydown", "input"]) root.addEventListener(kind, note, true);

  const tell = (panel) => {
    const knobs = {};
    for (const [knob, box] of touched) {
      if (!panel.contains(knob)) continue;
      const handles = [...knob.querySelectorAll("[role=slider]")];
      const places = handles.map((handle) => Math.round(handle.getAttribute("aria-valuenow")));
      knobs[suffix(knob, "labkit-knob-")] = box ? box.value : places;
      touched.delete(knob);
    }
    link.send("touched", { panel: idOf(panel) || 0, knobs });
  };
  root.addEventListener("pointerdown", ({ target }) => {
    if (target.matches(".labkit-touchable")) tell(target.closest(".labkit-panel"));
  }, true);
  root.addEventListener("click", (event) => {
    const button = event.target.closest(".labkit-panel button");
    if (!button) return;
    if (event.detail > 1 && !button.matches(".labkit-repeats")) event.stopImmediatePropagation();
    else if (button.matches(".widget-button")) tell(button.closest(".labkit-panel"));
  }, true);
}

// A click on a number selects it, so that what is typed next replaces it.
function selectNumbersOnClick(root) {
  root.addEventListener("mousedown", (event) => {
    const box = event.target;
    if (!box.matches(".labkit-knob input[type=text]") || box === document.activeElement) return;
    event.preventDefault();
    box.focus();
    box.select();
  }, true);
  root.addEventListener("dblclick", ({ target }) => {
    if (target.matches(".labkit-knob input[type=text]")) target.select();
  });
}

// A number that follows a drag changes its box's selection, which every cell's editor would read.
function hideSelectionsFromEditors(root) {
  root.addEventListener("selectionchange", (event) => {
    if (event.target.closest?.(".labkit-knob")) event.stopPropagation();
  });
}

// The kernel works first for the panels that are on screen.
function tellWhatIsSeen(panel, link) {
  let timer;
  const tell = () => {
    if (panel.isDisposed || !panel.isVisible || document.hidden) return;
    const view = panel.node.getBoundingClientRect();
    const panels = [...panel.node.querySelectorAll(".labkit-panel")];
    const seen = panels.filter((node) => {
      const { top, bottom, height } = node.getBoundingClientRect();
      return height && bottom > view.top && top < view.bottom;
    });
    if (panels.length) link.send("watching", { panels: seen.map(idOf).filter(Boolean) });
  };
  const soon = () => (timer ??= setTimeout(() => ((timer = null), tell()), 150));
  for (const kind of ["scroll", "pointerdown"]) panel.node.addEventListener(kind, soon, true);
  panel.node.addEventListener("pointerenter", soon);
  link.on("outputs", soon);
}

// The upload button's <input> is in no document. It shows itself only when the button clicks it.
function refuseLargeUploads(root, limit, words) {
  root.addEventListener("click", ({ target }) => {
    const button = target.closest(".labkit-panel .widget-upload");
    if (!button) return;
    const check = (event) => {
      const input = event.target;
      const files = [...input.files];
      button.parentNode.querySelector(".labkit-too-large")?.remove();
      if (files.reduce((sum, file) => sum + file.size, 0) <= limit) return;
      event.stopImmediatePropagation();
      input.value = "";
      const textContent = `${files.map((file) => file.name).join(", ")}: ${words().tooLarge}`;
      const className = "labkit-error labkit-too-large";
      button.parentNode.append(Object.assign(document.createElement("div"), { className, textContent }));
    };
    HTMLInputElement.prototype.click = function () {
      this.addEventListener("change", check, { capture: true, once: true });
      HTMLElement.prototype.click.call(this);
    };
    setTimeout(() => delete HTMLInputElement.prototype.click);
  }, true);
}

export function followControls(panel, link, uploadLimit, words) {
  tellBeforeClicks(panel.node, link);
  selectNumbersOnClick(panel.node);
  hideSelectionsFromEditors(panel.node);
  tellWhatIsSeen(panel, link);
  refuseLargeUploads(panel.node, uploadLimit, words);
}
