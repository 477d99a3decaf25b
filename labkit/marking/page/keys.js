// Sends what the teacher does, in order, and shows the page that the server answers with.
// An element's data-* attributes, with those of its ancestors, are the form that it sends.

const message = document.getElementById("message");
const regions = (page) => [...page.querySelectorAll("#top, main > [data-region]")];
const isField = (element) => element?.matches("input, textarea") ?? false;
const isOurs = (element) => element && !element.closest(".words"); // and not a student's
const keyed = (key) => [...document.querySelectorAll("[data-key]")].find((e) => isOurs(e) && e.dataset.key === key);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const served = new Map(regions(document).map((region) => [region.id, region.outerHTML]));

let queue = Promise.resolve();
let waiting = 0;
let errors = 0;
let offline = false;
let pointer = Promise.resolve(); // a button must not be replaced between its press and its release

// A key acts on what the keys before it have brought up, however fast they came.
function later(job) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(job).catch(complain).finally(() => {
    waiting -= 1;
    document.body.ariaBusy = String(waiting > 0);
  });
}

function complain(error) {
  errors += 1;
  say(error.message);
}

function say(words) {
  message.textContent = words;
  message.hidden = !words;
}

// Tries until the server is back. It knows a request that it has saved already.
async function ask(address, options) {
  for (;;) {
    try {
      const response = await fetch(address, options);
      const body = await response.text();
      if (offline) say("");
      offline = false;
      return [response, body];
    } catch {
      offline = true;
      say(message.dataset.offline);
      await sleep(1000);
    }
  }
}

async function show(address, options) {
  const [response, body] = await ask(address, options);
  if (!response.ok) throw Error(response.status === 422 ? JSON.parse(body).error : response.statusText);
  if (response.status === 204) return;
  await pointer;
  const page = new DOMParser().parseFromString(body, "text/html");
  const moved = response.url !== location.href;
  if (moved) history.pushState(null, "", response.url);
  const [main, next] = [document, page].map((each) => each.querySelector("main"));
  const fresh = regions(page).map((region) => [region, region.outerHTML]);
  if (main.className !== next.className) main.replaceWith(next);
  for (const [region, html] of fresh) {
    const old = regions(document).find((each) => each.id === region.id);
    const inUse = !moved && isField(document.activeElement) && old.contains(document.activeElement);
    if (old !== region && (inUse || served.get(region.id) === html)) continue;
    if (old !== region) old.replaceWith(region);
    served.set(region.id, html);
  }
  if (moved) scrollTo(0, 0);
  watch();
}

const refresh = () => later(() => show(location.href));

// While the PDFs are being made.
let timer;
function watch() {
  clearTimeout(timer);
  if (document.querySelector("#top[data-busy]")) timer = setTimeout(refresh, 1000);
}

function formOf(element) {
  return element ? { ...formOf(element.parentElement), ...element.dataset } : {};
}

function send(form) {
  const place = location.href.slice(location.href.lastIndexOf("/") + 1);
  const body = JSON.stringify({ ...form, place, request: crypto.randomUUID() });
  say("");
  return show("act", { method: "POST", body });
}

async function save(field, form = formOf(field)) {
  const was = field.saved ?? field.defaultValue;
  const value = field.value;
  if (value === was) return;
  served.delete(field.closest("[data-region]").id); // it no longer is as it was served
  field.saved = value;
  try {
    await send({ ...form, value, was });
  } catch (error) {
    field.saved = "live" in form ? was : value;
    throw error;
  }
}

function saveLater(field) {
  const form = formOf(field);
  later(() => save(field, form));
}

function use(element) {
  if (isField(element)) {
    element.focus();
    element.setSelectionRange("live" in element.dataset ? element.value.length : 0, element.value.length);
  } else {
    return element.href ? show(element.href) : send(formOf(element));
  }
}

function press(key, typed = key) {
  const before = errors;
  later(async () => {
    const field = document.activeElement;
    if (errors > before) return; // it was meant to follow something that did not happen
    if (!isField(field)) return keyed(key) && use(keyed(key));
    // Typed ahead, before the field that it is for had come up.
    if (typed.length === 1) {
      field.setRangeText(typed, field.selectionStart, field.selectionEnd, "end");
      if ("live" in field.dataset) saveLater(field);
    } else if (key === "Enter" || key === "Escape") {
      field.blur();
      await save(field);
      if (key === "Enter" && "next" in field.dataset) await use(keyed("Enter"));
    }
  });
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const pane = document.getElementById("records");
  if (event.isComposing || event.keyCode === 229 || event.altKey) return;
  if (isField(target)) {
    if (key !== "Escape" && (key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    if (key === "Enter" && target.value.trim()) saveLater(target);
    target.blur();
    if (key === "Enter" && "next" in target.dataset) press("Enter");
    return;
  }
  if (pane && /^Arrow(Up|Down)$/.test(key)) {
    event.preventDefault();
    const column = event.shiftKey ? document.getElementById("reading") : pane;
    return column.scrollBy({ top: (key === "ArrowUp" ? -0.6 : 0.6) * column.clientHeight, behavior: "smooth" });
  }
  if ((event.ctrlKey || event.metaKey) && key !== "z") return;
  if (key === "Enter" && target.matches("a:focus-visible, button:focus-visible")) return;
  const ours = key.length === 1 ? key !== " " || waiting > 0 : /^(Enter|Escape|Arrow(Left|Right))$/.test(key);
  if (!ours) return;
  event.preventDefault();
  document.querySelector(".zoomed")?.classList.remove("zoomed");
  const held = event.repeat && !key.startsWith("Arrow");
  if (!offline && !held) press(key.length === 1 ? key.toLowerCase() : key, key);
});

addEventListener("click", (event) => {
  const element = event.target.closest("a[href], button");
  if (event.target.matches("img")) event.target.classList.toggle("zoomed");
  if (!isOurs(element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  element.blur();
  const form = formOf(element);
  if (!offline) later(() => (element.href ? show(element.href) : send(form)));
});

addEventListener("input", ({ target }) => "live" in target.dataset && saveLater(target));
addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!isField(target) || !target.isConnected) return;
  if (!("confirm" in target.dataset)) saveLater(target); // half a student number is nobody's
  if (!isField(relatedTarget)) refresh();
});
addEventListener("pointerdown", () => {
  pointer = Promise.race([sleep(1000), new Promise((up) => addEventListener("pointerup", up, { once: true }))]);
  pointer = pointer.then(() => sleep(0));
});
addEventListener("popstate", refresh);
addEventListener("focus", refresh); // another tab may have marked meanwhile
addEventListener("beforeunload", (event) => waiting > 0 && offline && event.preventDefault());
watch();
