// What typing and clicking do. A key presses whatever carries it as its data-key.

const GUTTER = 52; // pixels at the left of a line, where its number stands

function showTotal() {
  const points = $$("[data-points]:checked").map((box) => +box.dataset.points);
  const sum = points.reduce((a, b) => a + b, 0);
  if ($("output")) $("output").value = points.length ? +sum.toFixed(6) : "–";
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
