// The server renders every page. This script saves forms without leaving the page, so that a
// failed save loses nothing, and presses whatever carries a data-key when that key is typed.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id ?? "");
const GUTTER = 52; // pixels at the left of a line, where its number stands
const STOPPED =
  "`grade review` does not answer. Copy anything you typed, start it again and open the new address.";

function isEdited(form) {
  return [...form.elements].some((field) =>
    field.matches("[type=checkbox], [type=radio]")
      ? field.checked !== field.defaultChecked
      : field.matches("input, textarea") && field.value !== field.defaultValue,
  );
}

const editedForms = () => $$("form[method=post]").filter(isEdited);

// `extra` is a link or a button to stand after the text.
function tell(kind, text, extra) {
  for (const id of ["saved", "failed"]) $(`#the-${id}`).textContent = id === kind ? text : "";
  if (extra) $(`#the-${kind}`).append(" ", extra);
}

function control(tag, key, properties) {
  const node = Object.assign(document.createElement(tag), properties);
  node.dataset.key = key;
  return node;
}

async function ask(url, options) {
  const response = await fetch(url, { ...options, headers: { Accept: "text/plain" } }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
  return response;
}

async function load(url) {
  const response = await ask(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  $("#the-notice").replaceWith(page.getElementById("the-notice"));
  return [page, response.url];
}

// Swaps only the parts that a save can change. Drafts in forms other than `done` stay as they are,
// still tied to what they were begun on.
function refresh(page, done) {
  const drafts = editedForms().filter((form) => form !== done);
  for (const part of $$("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) part.replaceWith(fresh);
  }
  for (const draft of drafts) restore(draft);
  showTotal();
  byId(done.dataset.focus)?.focus({ preventScroll: true });
}

function restore(draft) {
  const fresh = byId(draft.getAttribute("id"));
  if (fresh) fresh.replaceWith(draft);
  else (byId(draft.dataset.focus) ?? $("main > header")).after(draft);
  draft.closest("details")?.setAttribute("open", "");
}

// After a refused save: shows what is there now, with what was typed copied into the new form.
async function catchUp(form) {
  try {
    refresh((await load(location.href))[0], form);
  } catch (error) {
    return tell("failed", error.message);
  }
  tell("saved", "This is how it stands now. Save again to replace it with what you typed.");
  const line = form.matches(".on-line") && byId(form.dataset.focus);
  const fresh = line ? openLineForm(line) : byId(form.getAttribute("id"));
  if (!fresh) return isEdited(form) && restore(form);
  for (const field of form.querySelectorAll("textarea, input:not([type])")) {
    const twin = fresh.elements[field.name];
    if (twin && field.value !== field.defaultValue) twin.value = field.value;
  }
  // An item is known by its words, since the rubric may be what changed.
  const ticked = [...form.querySelectorAll("[name=item]:checked")].map((box) => box.dataset.text);
  for (const box of fresh.querySelectorAll("[name=item]")) box.checked = ticked.includes(box.dataset.text);
  fresh.closest("details")?.setAttribute("open", "");
  fresh.classList.toggle("edited", isEdited(fresh));
  showTotal();
}

function enter(page, url) {
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history.pushState(null, "", url);
  $("main").dataset.search = location.search;
  scrollTo(0, 0);
  showTotal();
  $("[autofocus]")?.select();
}

async function save(form, button) {
  let reply;
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
    reply = await (await ask(action, { method: "POST", body })).json();
  } catch (error) {
    form.classList.add("refused");
    const onclick = () => catchUp(form);
    const offer = control("button", "u", { textContent: "Update the page, and keep what I typed (u)", onclick });
    if (error.stale) document.activeElement.blur();
    return tell("failed", `Not saved. ${error.message}`, error.stale && offer);
  }
  try {
    const [page, url] = await load(reply.next ?? location.href);
    if (reply.next) enter(page, url);
    else refresh(page, form);
    const back = reply.back && control("a", "b", { href: reply.back, textContent: "Go back" });
    tell(reply.tone ?? "saved", reply.message, back);
  } catch (error) {
    tell("failed", `${reply.message} That is saved, but this page is out of date. ${error.message}`);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (document.body.ariaBusy) return;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const losesDrafts = "leaves" in form.dataset && editedForms().some((other) => other !== form);
  if (losesDrafts && !confirm("Other changes on this page are not saved. Discard them?")) return;
  document.body.ariaBusy = "true";
  await save(form, event.submitter);
  document.body.ariaBusy = null;
});

function showTotal() {
  const points = $$("[data-points]:checked").map((box) => +box.dataset.points);
  const sum = points.reduce((a, b) => a + b, 0);
  if ($("output")) $("output").value = points.length ? +sum.toFixed(6) : "–";
}

// Whether an earlier comment holds the words of the line that is being typed.
function fits(button) {
  const words = button.form.elements.comment.value.split("\n").at(-1).toLowerCase().split(/\s+/);
  return words.every((word) => button.value.toLowerCase().includes(word));
}

function suggest(form) {
  for (const button of form.querySelectorAll(".earlier button")) button.hidden = !fits(button);
}

function reuse(button) {
  const field = button.form.elements.comment;
  const lines = field.value.split("\n");
  if (fits(button)) lines.pop(); // it was typed to find this one
  field.value = [...lines, button.value, ""].join("\n");
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}

function openLineForm(line) {
  const id = `on-${line.id}`;
  if (!byId(id)) {
    const form = $("#the-line-form").content.firstElementChild.cloneNode(true);
    const { file, cell } = line.parentElement.dataset;
    for (const [name, value] of Object.entries({ file, cell, line: line.dataset.line })) {
      form.elements[name].value = value;
    }
    form.elements.comment.defaultValue = line.nextElementSibling?.dataset.comment ?? "";
    form.setAttribute("id", id);
    form.dataset.focus = line.id;
    line.after(form);
  }
  byId(id).elements.comment.focus();
  return byId(id);
}

function closeLineForm(form) {
  byId(form.dataset.focus)?.focus();
  form.remove();
}

// Returns whether the key was one for moving among the lines of code.
function moveByLine(key, target) {
  const lines = $$(".line");
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };
  if (key === "l") {
    const top = Math.max($("#the-files")?.getBoundingClientRect().top, $("#the-bar").offsetHeight);
    (lines.find((line) => line.getBoundingClientRect().top >= top) ?? lines[0])?.focus();
  } else if (!target.matches(".line")) return false;
  else if (key === "Enter") openLineForm(target);
  else if (steps[key]) lines[Math.max(0, Math.min(lines.length - 1, lines.indexOf(target) + steps[key]))].focus();
  else return false;
  return true;
}

document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (form?.getAttribute("method") !== "post") return;
  if (target.name === "item") {
    for (const box of form.querySelectorAll("[name=item]")) {
      if ((box.value === "none") !== (target.value === "none")) box.checked = false;
    }
    showTotal();
  }
  if (target.name === "comment") suggest(form);
  form.classList.toggle("edited", isEdited(form));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#the-marker input")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target, clientX }) => {
  const inGutter = target.matches(".line") && clientX - target.getBoundingClientRect().left < GUTTER;
  if (inGutter) openLineForm(target);
  if (target.matches(".earlier button")) reuse(target);
  if (target.matches("[data-cancel]")) closeLineForm(target.form);
  const wanted = { "tick-all": ":not([value=none])", "tick-as-before": "[data-before]" }[target.id];
  for (const box of wanted ? $$("[name=item]") : []) {
    if (box.checked !== box.matches(wanted)) box.click();
  }
  // Enter would otherwise press this button again, and not save.
  if (wanted) target.blur();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.isComposing) return;
  if (key === "Escape") {
    return target.form?.matches(".on-line") && !isEdited(target.form) ? closeLineForm(target.form) : target.blur();
  }
  const inField = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (!inField && !event.ctrlKey && !event.metaKey && moveByLine(key, target)) return event.preventDefault();
  if (key === "Enter") {
    const modified = event.ctrlKey || event.metaKey;
    if (!modified && target.matches("textarea, a, button, summary")) return;
    const form = target.form ?? $("#the-rubric");
    if (!form) return;
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
    return;
  }
  // A field for points has no use for letters, so the keys keep working there.
  const typing = target.matches("#the-rubric [name=points]") ? !/^[a-z]$/.test(key) : inField;
  if (typing || event.ctrlKey || event.metaKey || event.repeat || document.body.ariaBusy) return;
  // On some layouts, such as AZERTY, the digit keys type other characters.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const keyed = (name) => $$("[data-key]").find((element) => element.dataset.key === name);
  const element = keyed(key) ?? keyed(digit);
  if (!element) return;
  event.preventDefault();
  if (element.matches("textarea, [type=search], [name=name]")) return element.focus();
  element.click();
  if (element.matches("summary")) element.parentElement.querySelector("textarea").focus();
});

addEventListener("beforeunload", (event) => {
  if (editedForms().length || document.body.ariaBusy) event.preventDefault();
});
addEventListener("popstate", () => {
  if (location.search !== $("main").dataset.search) location.reload();
});
$("main").dataset.search = location.search;
showTotal();
