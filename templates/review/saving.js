// The server renders every page. This saves forms without leaving the page, so that a failed save
// loses nothing. It is served as one module with comments.js and input.js.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id ?? "");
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
