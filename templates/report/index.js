// The list of students. Only a page of rows exists at a time, which keeps a large class quick.

const PAGE = 100;
const find = (selector) => document.querySelector(selector);
const collator = new Intl.Collator(undefined, { numeric: true });
const everyone = lookUp(contents.students).sort((a, b) => collator.compare(a.id, b.id));
const urgency = (s) => (s.attention.length ? 2 : 0) + (s.status === "graded" ? 0 : 1);

const columns = [
  { title: "Student", value: (s) => s.id, words: true },
  { title: "Name", value: (s) => s.name, words: true, optional: true },
  { title: "Status", value: (s) => s.status, words: true, style: (s) => (s.status === "graded" ? "passed" : "partial") },
  { title: "Score", value: (s) => s.score, style: () => "sum" },
  ...contents.columns.map(([title, points], n) => ({
    title, value: (s) => s.scores[n] ?? null, style: (s) => `score ${tone(s.scores[n] ?? null, points)}`,
  })),
  { title: "Days late", value: (s) => s.late || null, optional: true },
  { title: "Attention", value: (s) => s.attention.join(" "), words: true, optional: true, style: () => "failed" },
].filter((column) => !column.optional || everyone.some(column.value));

const view = { rows: [], filter: null, column: null, descending: false };

// A button's data attributes say which students it stands for.
function chosenBy(data, student) {
  if ("attention" in data) return student.attention.length > 0;
  if ("unmarked" in data) return student.unmarked > 0;
  if ("status" in data) return student.status === data.status;
  if ("bin" in data) return student.bin === Number(data.bin);
  const outcome = pool[student.questions[data.question]];
  if (!outcome) return false;
  if ("failed" in data) return outcome.failed.includes(Number(data.failed));
  return "hint" in data ? outcome.hint === data.hint : outcome.group === data.group;
}

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function matches(student, words) {
  student.searched ??= fold([student.id, student.name, student.status, ...student.attention].join(" "));
  return words.every((word) => student.searched.includes(word));
}

function compare(a, b) {
  if (!view.column) return urgency(b) - urgency(a);
  const [x, y] = [a, b].map(view.column.value);
  const [xBlank, yBlank] = [x, y].map((value) => value === null || value === "");
  if (xBlank || yBlank) return xBlank - yBlank;
  return (view.column.words ? collator.compare(x, y) : x - y) * (view.descending ? -1 : 1);
}

function row(student) {
  const cells = columns.map((column) => {
    const value = column.value(student);
    const style = `${column.words ? "words" : ""} ${column.style?.(student) ?? ""}`;
    const cell = element("td", style, column.words ? value : decimal(value));
    return column.words ? Object.assign(cell, { title: value }) : cell;
  });
  cells[0].replaceChildren(element("button", "student", student.id));
  return Object.assign(element("tr", "", cells), { onclick: () => show(student) });
}

function showMore() {
  const body = find("tbody");
  body.append(...view.rows.slice(body.rows.length, body.rows.length + PAGE).map(row));
  find("#more").hidden = body.rows.length === view.rows.length;
}

function refresh() {
  const words = fold(find("#search").value).split(/\s+/).filter(Boolean);
  view.rows = everyone
    .filter((s) => (!view.filter || chosenBy(view.filter, s)) && (!words.length || matches(s, words)))
    .sort(compare);
  Object.assign(find("#filter"), { hidden: !view.filter, textContent: view.filter?.label ?? "" });
  find("#count").textContent = `${view.rows.length} of ${everyone.length}`;
  find("tbody").replaceChildren();
  find(".sheet").scrollTop = 0;
  showMore();
}

function heading(column) {
  // Lets a long function name wrap between its words.
  const parts = column.title.split(/(?<=_)|(?<=[a-z])(?=[A-Z])/).flatMap((part) => [part, element("wbr")]);
  const cell = element("th", column.words ? "words" : "", element("button", "", parts));
  cell.onclick = () => {
    view.descending = view.column === column && !view.descending;
    view.column = column;
    find("[aria-sort]")?.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    refresh();
  };
  return cell;
}

function show(student) {
  const dialog = find("dialog");
  const button = (label, onclick, disabled) => Object.assign(element("button", "", label), { onclick, disabled });
  const step = (label, by) => {
    const other = view.rows[view.rows.indexOf(student) + by];
    return button(label, () => show(other), !other);
  };
  const [previous, next] = [step("← Previous", -1), step("Next →", 1)];
  const link = element("a", "", "Their feedback page, with pictures");
  link.href = `${contents.folder}/${encodeURIComponent(student.feedback)}`;
  const bar = element("nav", "", link, previous, next, button("Close", () => dialog.close(), false));
  const panel = Object.assign(element("div", "", bar, studentInFull(student)), { tabIndex: -1 });
  dialog.replaceChildren(panel);
  dialog.onkeydown = (event) => ({ ArrowLeft: previous, ArrowRight: next })[event.key]?.click();
  if (!dialog.open) dialog.showModal();
  panel.focus();
  dialog.scrollTop = 0;
}

function choose(filter) {
  view.filter = filter;
  find("#search").value = "";
  refresh();
  find("#students").scrollIntoView();
}

for (const button of document.querySelectorAll("[data-label]")) {
  button.onclick = () => choose(button.dataset);
}
find("#filter").onclick = () => choose(null);
find("#search").oninput = refresh;
find("#more").onclick = showMore;
find("dialog").onclick = (event) => {
  if (event.target === event.currentTarget) event.target.close();
};
find("thead").append(element("tr", "", columns.map(heading)));
refresh();
