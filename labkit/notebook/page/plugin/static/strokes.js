// Sends the path of a mouse, a finger or the keyboard's cursor over a picture to the kernel.
// A place is a pair of shares of the picture's size, so zoom and pixel density do not matter.
import { idOf } from "./controls.js";

const REACH = { touch: 22, other: 12 }; // CSS pixels
const STEP = 4; // CSS pixels for an arrow key, and five times that with Shift
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (share) => Math.min(1, Math.max(0, share));
const areasOf = (picture) =>
  JSON.parse(picture.parentNode.querySelector(".labkit-hint")?.dataset.areas ?? "[]");

// One message is on its way at a time. The places that gather meanwhile go in the next.
class Stroke {
  #places = [];
  #begins = true;
  #busy = false;

  constructor(picture, link, pixels) {
    const { width, height } = picture.getBoundingClientRect();
    Object.assign(this, { link, panel: idOf(picture), reach: [pixels / width, pixels / height] });
  }

  add(places, done = false) {
    this.#places.push(...places);
    if (done || !this.#busy) this.#send(done); // the end goes at once, ahead of any click
  }

  async #send(done) {
    const { panel, reach } = this;
    const message = { panel, reach, places: this.#places.splice(0), begins: this.#begins, done };
    [this.#begins, this.#busy] = [false, true];
    await this.link.send("stroke", message);
    this.#busy = false;
    if (this.#places.length) this.#send(false);
  }
}

function followPointer(root, link) {
  const placeOf = (picture, { clientX, clientY }) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  };
  root.addEventListener("pointermove", (event) => {
    const picture = event.target;
    if (!picture.matches(".labkit-touchable") || event.buttons) return;
    const [x, y] = placeOf(picture, event);
    const over = areasOf(picture).some(([l, t, r, b]) => l <= x && x <= r && t <= y && y <= b);
    picture.style.cursor = over ? "crosshair" : "";
  });
  // JupyterLab would take the press for the start of a selection of cells.
  root.addEventListener("mousedown", (event) => {
    if (!event.target.matches(".labkit-touchable") || event.button) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
  root.addEventListener("pointerdown", (down) => {
    const picture = down.target;
    if (!picture.matches(".labkit-touchable") || down.button || !down.isPrimary) return;
    const stroke = new Stroke(picture, link, REACH[down.pointerType] ?? REACH.other);
    const listening = new AbortController();
    let last = placeOf(picture, down);
    const on = (kind, act) =>
      picture.addEventListener(kind, (event) => event.pointerId === down.pointerId && act(event), {
        signal: listening.signal,
      });
    picture.setPointerCapture(down.pointerId);
    stroke.add([last]);
    on("pointermove", (event) => stroke.add([(last = placeOf(picture, event))]));
    for (const end of ["pointerup", "pointercancel"]) {
      on(end, () => (listening.abort(), stroke.add([last], true)));
    }
  });
}

// Arrow keys move a cursor. Enter taps, and Space presses and releases.
function followKeys(root, link) {
  const cursor = Object.assign(document.createElement("div"), { className: "labkit-cursor" });
  let place, stroke;
  const show = (picture) => {
    cursor.style.left = `${picture.offsetLeft + place[0] * picture.offsetWidth}px`;
    cursor.style.top = `${picture.offsetTop + place[1] * picture.offsetHeight}px`;
    cursor.classList.toggle("labkit-pressed", Boolean(stroke));
  };
  const release = () => {
    stroke?.add([place], true);
    stroke = null;
  };
  root.addEventListener("load", ({ target }) => {
    if (!target.matches(".labkit-touchable")) return;
    target.tabIndex = 0;
    target.dataset.lmSuppressShortcuts = "true";
  }, true);
  root.addEventListener("focusin", ({ target: picture }) => {
    if (!picture.matches(".labkit-touchable")) return;
    const [left, top, right, bottom] = areasOf(picture)[0] ?? [0, 0, 1, 1];
    place = [(left + right) / 2, (top + bottom) / 2];
    picture.after(cursor);
    show(picture);
  });
  root.addEventListener("focusout", ({ target }) => {
    if (target.matches(".labkit-touchable")) (release(), cursor.remove());
  });
  root.addEventListener("keydown", (event) => {
    const { target: picture, key } = event;
    if (!picture.matches(".labkit-touchable") || !(key in ARROWS || [" ", "Enter"].includes(key))) {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    if (key in ARROWS) {
      const size = [picture.offsetWidth, picture.offsetHeight];
      const pixels = STEP * (event.shiftKey ? 5 : 1);
      place = place.map((share, i) => clamp(share + (ARROWS[key][i] * pixels) / size[i]));
      stroke?.add([place]);
    } else if (stroke) {
      release();
    } else {
      stroke = new Stroke(picture, link, REACH.other);
      stroke.add([place]);
      if (key === "Enter") release();
    }
    show(picture);
  }, true);
}

export function followStrokes(root, link) {
  followPointer(root, link);
  followKeys(root, link);
}
