// The server renders every page. This script saves forms without leaving the page, so that a
// failed save loses nothing, and presses whatever carries a data-key when that key is typed.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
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

function tell(kind, text, link) {
  for (const id of ["saved", "failed"]) $(`#the-${id}`).textContent = id === kind ? text : "";
  if (link) {
    const back = Object.assign(document.createElement("a"), { href: link, textContent: "Go back" });
    back.dataset.key = "b";
    $(`#the-${kind}`).append(" ", back);
  }
}

async function ask(url, options) {
  const response = await fetch(url, { ...options, headers: { Accept: "text/plain" } }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function load(url) {
  return new DOMParser().parseFromString(await (await ask(url)).text(), "text/html");
}

// Swaps only the parts that a save can change, and keeps drafts in the other forms.
function refresh(page, savedForm) {
  const drafts = editedForms().filter((form) => form !== savedForm);
  for (const part of $$("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) part.replaceWith(fresh);
  }
  for (const draft of drafts) {
    document.getElementById(draft.getAttribute("id"))?.replaceWith(draft);
    draft.closest("details")?.setAttribute("open", "");
  }
}

function enter(page, url) {
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history.pushState(null, "", url);
  $("main").dataset.search = location.search;
  scrollTo(0, 0);
  $("[autofocus]")?.select();
}

async function save(form, button) {
  let reply;
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
    reply = await (await ask(action, { method: "POST", body })).json();
  } catch (error) {
    form.classList.add("failed");
    return tell("failed", `Not saved. ${error.message}`);
  }
  try {
    const here = location.href;
    const page = await load(reply.next ?? here);
    if (reply.next) enter(page, reply.next);
    else refresh(page, form);
    $("#the-notice").replaceWith(page.getElementById("the-notice"));
    tell(reply.tone ?? "saved", reply.message, reply.back);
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

function showTotal(form) {
  const points = [...form.querySelectorAll("[data-points]:checked")].map((box) => +box.dataset.points);
  const sum = points.reduce((a, b) => a + b, 0);
  form.querySelector("output").value = points.length ? +sum.toFixed(6) : "–";
}

document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (form?.getAttribute("method") !== "post") return;
  if (target.name === "item") {
    for (const box of form.querySelectorAll("[name=item]")) {
      if ((box.value === "none") !== (target.value === "none")) box.checked = false;
    }
    showTotal(form);
  }
  form.classList.toggle("edited", isEdited(form));
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest("#tick-all")) return;
  for (const box of $$("[name=item]:not([value=none]):not(:checked)")) box.click();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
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
  const typing = target.matches("#the-rubric [name=points]")
    ? !/^[a-z]$/.test(key)
    : target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.repeat || document.body.ariaBusy) return;
  // On some layouts, such as AZERTY, the digit keys type other characters.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const keyed = (name) => $$("[data-key]").find((element) => element.dataset.key === name);
  const element = keyed(key) ?? keyed(digit);
  if (!element) return;
  event.preventDefault();
  if (element.matches("textarea, [type=search]")) element.focus();
  else element.click();
});

addEventListener("beforeunload", (event) => {
  if (editedForms().length || document.body.ariaBusy) event.preventDefault();
});
addEventListener("popstate", () => {
  if (location.search !== $("main").dataset.search) location.reload();
});
$("main").dataset.search = location.search;
