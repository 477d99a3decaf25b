// Sends what the teacher does, in order, and shows the page that the server answers with.
// An element's data-* attributes, with those of its ancestors, are the form that it sends.

const message = document.getElementById("message");
const regions = (page) => [...page.querySelectorAll("#top, main > [data-region]")];
const isField = (element) => element?.matches("input, textarea") ?? false;
const controls = (region) => [...region.querySelectorAll("a, button, input, select, textarea")];
const isOurs = (element) => element && !element.closest(".words"); // and not a student's
// The link, button or field that a key of the keyboard stands for.
const keyed = (key) => [...document.querySelectorAll("[data-key]")].find((e) => isOurs(e) && e.dataset.key === key);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const served = new Map(regions(document).map((region) => [region.id, region.outerHTML]));

let queue = Promise.resolve();
let waiting = 0;
let errors = 0;
let offline = false;
let digit = { key: "", time: 0 }; // the latest key, if it was one from 1 to 9
let pointer = Promise.resolve(); // a button must not be replaced between its press and its release

// Run a job after all earlier ones, so that a key acts on what the keys before it brought up.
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

// Fetch an address, trying until the server is back. It ignores a request that it saved before.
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

// Fetch a page and show it. If the server asks a question first (409), put that to the teacher.
async function show(address, options, stay = false) {
  const [response, body] = await ask(address, options);
  if (response.status === 409) {
    if (!confirm(JSON.parse(body).error)) throw Error("");
    return show(address, { ...options, body: JSON.stringify({ ...JSON.parse(options.body), sure: "" }) });
  }
  if (!response.ok) throw Error(response.status === 422 ? JSON.parse(body).error : response.statusText);
  if (response.status === 204) return;
  await pointer;
  const page = new DOMParser().parseFromString(body, "text/html");
  const moved = response.url !== location.href;
  const find = document.getElementById("find")?.value ?? "";
  if (moved) {
    history.pushState(null, "", response.url);
    say("");
  }
  replaceRegions(page, moved);
  if (moved && !stay) scrollTo(0, 0);
  const firstField = moved && document.querySelector("form input");
  if (firstField) await use(firstField);
  const search = document.getElementById("find");
  if (search) search.value = find;
  filter(find);
  watch();
}

// Put in the regions of `page` that have changed. Unless we have moved, one being typed in stays.
function replaceRegions(page, moved) {
  const [main, next] = [document, page].map((each) => each.querySelector("main"));
  const fresh = regions(page).map((region) => [region, region.outerHTML]);
  if (main.className !== next.className) main.replaceWith(next);
  for (const [region, html] of fresh) {
    const old = regions(document).find((each) => each.id === region.id);
    const isTypedIn = isField(document.activeElement) && old.contains(document.activeElement);
    const inUse = !moved && (isTypedIn || (old.querySelector("form") && edits().length > 0));
    if (old !== region && (inUse || served.get(region.id) === html)) continue;
    const tabbedTo = moved ? -1 : controls(old).findIndex((each) => each.matches(":focus-visible"));
    if (old !== region) old.replaceWith(region);
    controls(region)[tabbedTo]?.focus();
    served.set(region.id, html);
  }
}

// Hide the rows that do not contain those words.
function filter(words) {
  for (const row of document.querySelectorAll("[data-row]")) {
    row.hidden = !row.textContent.toLowerCase().includes(words.trim().toLowerCase());
  }
}

const refresh = () => later(() => show(location.href));

// Refresh the page every second while the PDFs are being made.
let timer;
function watch() {
  clearTimeout(timer);
  if (document.querySelector("#top[data-busy]")) timer = setTimeout(refresh, 1000);
}

// The data-* attributes of an element and of its ancestors. The innermost win.
function formOf(element) {
  return element ? { ...formOf(element.parentElement), ...element.dataset } : {};
}

function send(form) {
  const place = location.href.slice(location.href.lastIndexOf("/") + 1);
  const body = JSON.stringify({ ...form, place, request: crypto.randomUUID() });
  say("");
  return show("act", { method: "POST", body });
}

// The fields of the rubric's editor that were changed. They are saved together, when it is left.
function edits() {
  const fields = [...document.querySelectorAll("main > [data-region] > form [name]")];
  const isBox = (field) => field.type === "checkbox";
  return fields
    .filter((field) => (isBox(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue))
    .map((field) => [field.name, isBox(field) && !field.checked ? "" : field.value]);
}

// Send a field's text, if that has changed since it was last saved.
async function save(field, form = formOf(field)) {
  if (field.form || !form.do) return;
  const was = field.saved ?? field.defaultValue;
  const value = field.value;
  if (value === was) return;
  served.delete(field.closest("[data-region]").id); // it no longer is as it was served
  field.saved = value;
  try {
    await send({ ...form, value, was });
  } catch (error) {
    field.saved = "live" in form || "confirm" in form ? was : value;
    throw error;
  }
}

function saveLater(field) {
  const form = formOf(field);
  later(() => save(field, form));
}

// Act on a control: focus a field, follow a link or send a button's form. Edits are saved first.
async function use(element, form = formOf(element)) {
  if (isField(element)) {
    element.focus();
    return element.setSelectionRange("live" in element.dataset ? element.value.length : 0, element.value.length);
  }
  if (edits().length && !("discard" in form)) {
    await send({ ...formOf(document.querySelector("form")), ...Object.fromEntries(edits()) });
  }
  return element.href ? show(element.href, undefined, "stay" in form) : send(form);
}

// Handle a key outside any field. A digit quickly followed by 0 gives a mark such as 10.
function press(key, typed = key) {
  const before = errors;
  const tens = key === "0" && performance.now() - digit.time < 800 ? digit.key : "";
  digit = { key: /^[1-9]$/.test(key) ? key : "", time: performance.now() };
  later(async () => {
    const field = document.activeElement;
    if (errors > before) return; // it was meant to follow something that did not happen
    if (!isField(field) && tens && keyed("0")) {
      return send({ ...formOf(keyed(tens) ?? keyed("0")), do: "number", number: `${tens}0` });
    }
    if (!isField(field) && keyed(key)) return use(keyed(key));
    if (!isField(field)) return /^\d$/.test(key) && keyed("0") && say(message.dataset.noItem);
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
    if (target.form) return later(() => use(keyed("g")));
    if (key === "Enter" && target.value.trim()) saveLater(target);
    target.blur();
    if (key === "Enter" && "next" in target.dataset) press("Enter");
    return;
  }
  if (target.matches("select")) return;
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
  if (!isOurs(element) || element.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  element.blur();
  const form = formOf(element);
  // A double click would go on to press whichever button has taken this one's place.
  if (!offline && (event.detail < 2 || element.href)) later(() => use(element, form));
});

addEventListener("input", ({ target }) => "live" in target.dataset && saveLater(target));
addEventListener("input", ({ target }) => target.id === "find" && filter(target.value));
addEventListener("change", ({ target }) => {
  if (!target.matches("select")) return;
  target.blur();
  later(() => use(target, { ...formOf(target), value: target.value }));
});
addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!isField(target) || !target.isConnected || target.form) return;
  if (!("confirm" in target.dataset)) saveLater(target); // half a student number is nobody's
  if (!isField(relatedTarget)) refresh();
});
addEventListener("pointerdown", () => {
  pointer = Promise.race([sleep(1000), new Promise((up) => addEventListener("pointerup", up, { once: true }))]);
  pointer = pointer.then(() => sleep(0));
});
addEventListener("popstate", refresh);
addEventListener("focus", refresh); // another tab may have marked meanwhile
addEventListener("beforeunload", (event) => ((waiting > 0 && offline) || edits().length > 0) && event.preventDefault());
watch();
