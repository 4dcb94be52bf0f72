"use strict";
// One student in full. Their text only ever becomes text nodes, never markup.

const pool = JSON.parse(document.getElementById("pool").textContent);
const contents = pool.at(-1);
const lookUp = (positions) => positions.map((position) => pool[position]);
const decimal = (number) => (number === null ? "–" : String(Number(number.toFixed(2))));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

// The instructor's hints and rubric items, whose Markdown the page holds ready made.
function prose(text) {
  const made = [...document.querySelectorAll("[data-prose]")].find((t) => t.dataset.prose === text);
  return made ? made.content.cloneNode(true) : text;
}

function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? element("code", "", part) : part));
}

function tone(score, points) {
  if (score === null) return "todo";
  return score >= points ? "passed" : score > 0 ? "partial" : "failed";
}

function callout(kind, label, text) {
  return element("div", `callout ${kind}`, element("b", "", label), " ", text);
}

function outOf(score, points) {
  return element("span", "points", decimal(score), " ", element("span", "", `/ ${decimal(points)}`));
}

function facts(rows) {
  const pairs = rows.filter(({ text }) => text).flatMap(({ kind, label, text }) => [
    element("dt", kind, label),
    element("dd", kind, element("pre", "", text)),
  ]);
  return pairs.length > 0 && element("dl", "", pairs);
}

function caseBlock(account, open) {
  const line = [
    element("b", "", account.name),
    account.hidden && element("span", "soft", " (hidden)"),
    " ", element("span", "verdict", account.verdict), " ", ...withCode(account.diagnosis),
    element("span", "gist", account.gist),
  ];
  if (!account.message && !account.details.length) {
    return element("div", "case failed", element("p", "", line));
  }
  const message = account.message && element("p", "message", account.message);
  const block = element(
    "details", "case failed", element("summary", "", line), message, facts(lookUp(account.details)),
  );
  return Object.assign(block, { open });
}

function staffRemarks(student, question) {
  const remarks = Object.hasOwn(student.staff, question) ? student.staff[question] : [];
  return remarks.map((text) => callout("staff", "From the staff", text));
}

function card(student, account, column, ...body) {
  const score = student.scores[column];
  const header = element(
    "header", "", element("h3", "", account.name), element("span", "soft", account.headline),
    outOf(score, account.points),
  );
  const className = `card ${tone(score, account.points)}`;
  return element("section", className, header, staffRemarks(student, account.name), ...body);
}

function questionCard(student, account, column) {
  const cases = lookUp(account.cases);
  const passed = cases.filter((c) => c.verdict === "passed").map((c) => c.name).join(", ");
  const failed = cases.filter((c) => c.verdict !== "passed").map((c, n) => caseBlock(c, n === 0));
  return card(
    student, account, column,
    account.hint && callout("hint", "Hint", prose(account.hint)),
    account.remarks.map((text) => element("p", "message", text)),
    failed.length > 0 && element(
      "div", "cases", failed,
      passed && element("div", "case passed", element("p", "", `Passed: ${passed}`)),
    ),
  );
}

function writtenCard(student, account, number) {
  return card(
    student, account, student.questions.length + number,
    account.text && element("blockquote", "", account.text),
    account.met.length > 0 && element("ul", "met", account.met.map((t) => element("li", "", prose(t)))),
  );
}

function studentInFull(student) {
  const notes = lookUp(student.notes).map((text) => element("li", "", text));
  const provenance = facts([
    ["Handed in", student.submitted],
    ["Graded file", student.main],
    ["SHA-256", student.files.map(([name, hash]) => `${hash}  ${name}`).join("\n")],
    ...pool[student.software],
  ].map(([label, text]) => ({ kind: "output", label, text })));
  const graded = student.status === "graded";
  return [
    element("h1", "", student.name || student.id, graded && outOf(student.score, contents.maxScore)),
    element("p", "soft", student.name && `${student.id} · `, contents.titles[student.status]),
    ...student.attention.map((text) => callout("failed", "Attention", text)),
    ...pool[student.remarks].map((text) => element("p", "", text)),
    ...staffRemarks(student, ""),
    notes.length > 0 && element("section", "card", element("b", "", "Notes"), element("ul", "", notes)),
    ...lookUp(student.questions).map((account, n) => questionCard(student, account, n)),
    ...lookUp(student.written).map((account, n) => writtenCard(student, account, n)),
    provenance && element("section", "card", element("b", "", "Provenance"), provenance),
  ];
}
