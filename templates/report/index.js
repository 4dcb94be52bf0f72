"use strict";
// The list of students. The address holds the search, the filter, the order and the open student,
// so that Back, reload and links keep them. Only a page of rows exists at a time.

const PAGE = 100;
const find = (selector) => document.querySelector(selector);
const pool = JSON.parse(find("#the-pool").textContent);
const contents = pool.at(-1);
const collator = new Intl.Collator(undefined, { numeric: true });
const everyone = contents.students.map((n) => pool[n]).sort((a, b) => collator.compare(a.id, b.id));
const choosers = [...document.querySelectorAll("[data-tag]")];
const dialog = find("dialog");

const urgency = (s) => (!s.attention ? 0 : s.status === "missing" ? 1 : s.status === "graded" ? 2 : 3);
const tone = (score, points) => (score === null ? "todo" : score >= points ? "passed" : score > 0 ? "partial" : "failed");
const decimal = (number) => (number === null ? "–" : String(Number(number.toFixed(2))));
// As `simplified` in search.py.
const simplified = (text) => text.replace(/['’‘ʼʻ`´]/g, "").toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");

const columns = [
  { title: "Student", value: (s) => s.id, kind: "words" },
  { title: "Name", value: (s) => s.name, kind: "words", optional: true },
  { title: "Score", value: (s) => s.score, instead: (s) => s.status, style: (s) => (s.score === null ? "partial" : "sum") },
  { title: "Attention", value: (s) => s.attention, kind: "words concern", optional: true },
  { title: "Days late", value: (s) => s.late || null, kind: "detail", optional: true },
  ...contents.columns.map(([title, points], n) => ({
    title, value: (s) => s.scores[n], kind: "detail score", style: (s) => tone(s.scores[n], points),
  })),
].filter((column) => !column.optional || everyone.some(column.value));

let rows = [];
let listed = null; // the part of the address that `rows` was made for

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function link(changes) {
  return `#${new URLSearchParams(Object.entries({ ...address(), ...changes }).filter(([, value]) => value))}`;
}

function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link(changes));
  follow();
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function row(student) {
  const cells = columns.map(({ value, instead, kind = "", style }) => {
    const text = kind.includes("words") ? value(student) : value(student) === null && instead ? instead(student) : decimal(value(student));
    return element("td", { className: `${kind} ${style?.(student) ?? ""}` }, element("div", {}, text));
  });
  const name = element("a", { className: "student", href: link({ student: student.id }) }, student.id);
  for (const cell of cells) if (cell.matches(".words")) cell.title = cell.textContent;
  cells[0].firstChild.replaceChildren(name);
  return element("tr", { onclick: ({ target }) => target === name || name.click() }, ...cells);
}

function showMore() {
  const body = find("tbody");
  body.append(...rows.slice(body.rows.length, body.rows.length + PAGE).map(row));
  find("#the-rest").hidden = body.rows.length === rows.length;
}

function order(sort, descending) {
  const column = columns[sort];
  if (!column) return (a, b) => urgency(b) - urgency(a);
  return (a, b) => {
    const [x, y] = [a, b].map(column.value);
    const [xBlank, yBlank] = [x, y].map((value) => value === null || value === "");
    if (xBlank || yBlank) return xBlank - yBlank;
    return (typeof x === "string" ? collator.compare(x, y) : x - y) * (descending ? -1 : 1);
  };
}

function list({ search = "", show, sort, descending }) {
  const words = simplified(search).split(/\s+/);
  rows = everyone
    .filter((s) => (!show || s.tags.includes(show)) && words.every((word) => s.haystack.includes(word)))
    .sort(order(sort, descending));
  if (find("#the-search").value !== search) find("#the-search").value = search;
  const label = choosers.find((chooser) => chooser.dataset.tag === show)?.dataset.label;
  Object.assign(find("#the-filter"), { hidden: !show, textContent: label ?? show });
  find("#the-count").textContent = `${rows.length} of ${everyone.length}`;
  document.querySelectorAll("th").forEach((cell, n) => {
    cell.ariaSort = String(n) !== sort ? null : descending ? "descending" : "ascending";
  });
  find("tbody").replaceChildren();
  find(".sheet").scrollTop = 0;
  showMore();
}

function step(by) {
  const place = rows.findIndex((student) => student.id === address().student);
  if (place >= 0 && rows[place + by]) go({ student: rows[place + by].id }, { replace: true });
}

// The pieces were escaped when they were drawn, and the page's policy runs no other script.
function open(student) {
  const place = rows.indexOf(student);
  find("#the-panel").innerHTML = student.panel.flatMap((n) => pool[n]).map((n) => pool[n]).join("");
  find("#the-feedback").href = student.feedback.split("/").map(encodeURIComponent).join("/");
  find("#the-previous").disabled = place < 1;
  find("#the-next").disabled = place < 0 || place === rows.length - 1;
  if (!dialog.open) dialog.showModal();
  find("#the-panel").focus();
  dialog.scrollTop = 0;
}

function follow() {
  const { student: id, ...view } = address();
  if (listed !== (listed = JSON.stringify(view))) list(view);
  const student = everyone.find((other) => other.id === id);
  if (student) open(student);
  else dialog.close();
}

function heading({ title, kind = "" }, n) {
  // Lets a long function name wrap between its words.
  const parts = title.split(/(?<=_)|(?<=[a-z])(?=[A-Z])/).flatMap((part) => [part, element("wbr", {})]);
  const onclick = () => {
    const { sort, descending } = address();
    go({ sort: String(n), descending: sort === String(n) && !descending && "yes" }, { replace: true });
  };
  return element("th", { className: kind, onclick }, element("button", {}, ...parts));
}

function jump(selector) {
  find(selector).scrollIntoView();
  find(selector).focus({ preventScroll: true });
}

for (const chooser of choosers) {
  chooser.onclick = () => {
    go({ show: chooser.dataset.tag, search: "" });
    jump("#the-students");
  };
}
for (const button of document.querySelectorAll("[data-jump]")) button.onclick = () => jump(button.dataset.jump);
find("#the-filter").onclick = () => {
  go({ show: "" });
  jump("#the-students");
};
find("#the-search").oninput = ({ target }) => go({ search: target.value }, { replace: true });
find("#the-rest").onclick = showMore;
find("#the-previous").onclick = () => step(-1);
find("#the-next").onclick = () => step(1);
find("#the-close").onclick = () => dialog.close();
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.onclose = () => !dialog.open && address().student && go({ student: "" });
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  const by = { ArrowLeft: -1, k: -1, ArrowRight: 1, j: 1 }[event.key];
  if (dialog.open && by) step(by);
  if (!dialog.open && event.key === "/") {
    event.preventDefault();
    find("#the-search").focus();
  }
});
addEventListener("popstate", follow);
find("thead").append(element("tr", {}, ...columns.map(heading)));
follow();
if (location.hash.length > 1) find("#the-students").scrollIntoView();
