// Reusing earlier comments, and commenting on a line of code.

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
