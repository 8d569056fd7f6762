"use strict";
// Draws the report from the data in the page. Text reaches the document only as text nodes, never as markup.

const $ = (id) => document.getElementById(id);
const { tests, run } = JSON.parse($("data").textContent);
$("data").remove();

const PAGE = 100; // lines of the grid that are drawn at a time
const LONG = 20000; // characters of a text that are drawn until the rest is asked for
const STATUSES = {
  passed: { mark: "✓", word: "pass", filter: "passed" },
  failed: { mark: "✗", word: "fail", filter: "failed" },
  error: { mark: "!", word: "error", filter: "error" },
  needs_review: { mark: "?", word: "review", filter: "needs review" },
  skipped: { mark: "–", word: "skip", filter: "skipped" },
};

// visible shows control characters, which would otherwise hide or reorder text.
function visible(text) {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

// el makes an element from "tag.class.class" and children: strings, nodes, lists of them, or nothing.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

function button(selector, children, onclick) {
  return Object.assign(el("button" + selector, children), { type: "button", onclick });
}

const number = (n) => n.toLocaleString("en-US");

// Plots and tables

function span(kind, from, to) {
  const node = el("span." + kind);
  node.style.left = 100 * from + "%";
  node.style.width = 100 * (to - from) + "%";
  return node;
}

function plotLine(name, marks, figure, description) {
  const track = Object.assign(el("div.track", marks), { role: "img", ariaLabel: description, title: description });
  return [Object.assign(el("span.name", name), { title: name }), track, el("span.figure", figure)];
}

const axis = (...ticks) => [el("span"), el("div.axis", ticks.map((tick) => el("span", tick))), el("span")];

function drawPlots(plots) {
  fill($("rate-title"), "Pass rate ", el("span.muted", "by " + run.plotsBy));
  fill($("rates"), plots.map((p) => {
    const passed = p.passed / p.total;
    const reviewed = Math.min(1, (p.passed + p.review) / p.total);
    const marks = p.total > 0 && [span("passed", 0, passed), span("needs_review", passed, reviewed), span("failed", reviewed, 1)];
    const errors = p.errors ? `, ${number(p.errors)} ${p.errors === 1 ? "error" : "errors"}` : "";
    const figure = p.total > 0
      ? [el("b", p.rate), el("span.muted", ` ${number(p.passed)}/${number(p.total)}${errors}`)]
      : el("span.muted", "no value" + errors);
    return plotLine(p.name, marks, figure, `${p.passed} of ${p.total} passed, ${p.review} need review${errors}`);
  }), axis("0%", "50%", "100%"));

  const slowest = plots.reduce((ms, p) => Math.max(ms, p.latency?.[4] ?? 0), 1);
  const step = 10 ** Math.floor(Math.log10(slowest));
  const scale = Math.ceil(slowest / step) * step;
  const tick = (ms) => (ms < 1000 ? ms + "ms" : ms / 1000 + "s");
  fill($("latency-title"), "Latency ", el("span.muted", "median, quartiles, and 5th to 95th percentile"));
  fill($("latencies"), plots.map((p) => {
    if (!p.latency) return plotLine(p.name, [], el("span.muted", "no reply"), "no reply");
    const [p5, p25, p50, p75, p95] = p.latency.map((ms) => ms / scale);
    const marks = [span("whisker", p5, p95), span("box", p25, p75), span("median", p50, p50)];
    const figure = [el("b", p.readable[2]), el("span.muted", " p95 " + p.readable[4])];
    return plotLine(p.name, marks, figure, "percentiles 5, 25, 50, 75 and 95: " + p.readable.join(", "));
  }), axis("0", tick(scale / 2), tick(scale)));
}

function figureTable(table) {
  const line = ([name, ...cells], i) => {
    const nodes = cells.map((cell) => el("td", cell));
    if (table.matrix) {
      const counts = cells.slice(0, -1).map(Number);
      const total = counts.reduce((a, b) => a + b);
      counts.forEach((count, j) => {
        if (!count) return;
        nodes[j].classList.add("heat", i === j ? "passed" : "failed");
        nodes[j].style.setProperty("--heat", 10 + (30 * count) / total + "%");
      });
    }
    return el("tr", el("th", name), nodes);
  };
  return el("section", el("h3", table.title),
    el("table", el("thead", el("tr", table.header.map((name) => el("th", name)))), el("tbody", table.rows.map(line))),
    table.footer && el("p.muted", table.footer));
}

// The selected test

function block(text, selector = "pre") {
  if (!text) return el(selector + ".muted", "(empty)");
  const node = el(selector, text.slice(0, LONG));
  if (text.length > LONG) node.append("\n", button("", `Show all ${number(text.length)} characters`, () => fill(node, text)));
  return node;
}

const titled = (title, body, aside) => [el("h3", title, aside && el("span.muted", " " + aside)), body];
const badge = (status) => el("span.badge." + status, STATUSES[status].mark + " " + STATUSES[status].filter);

function assertion(a) {
  const status = a.passed ? "passed" : a.assert || a.error ? "failed" : "needs_review";
  const verdict = a.error ? "cannot be evaluated" : "is " + a.passed;
  return el("div.assertion.callout." + status,
    el("span.place.muted", `${a.at.file}:${a.at.line}`),
    el("span.verdict", [a.assert ? "@@assert" : "@@check", a.name, verdict].filter(Boolean).join(" ")),
    el("code", a.expression),
    a.error && el("p", a.error),
    a.operands?.map((o) => el("code.operand", el("span.muted", o.expression + " = "), o.value)));
}

function promptPart(index) {
  const part = run.parts[index];
  if (!part.caption) return block(part.text);
  return el("figure", part.image && Object.assign(el("img"), { src: part.image, alt: part.caption }), el("figcaption", part.caption));
}

function exchange(call) {
  return [
    call.source && titled("Reply", block(call.reply), "from " + call.source),
    call.attempts && titled("Attempts", el("ol", call.attempts.map((attempt) => el("li", attempt)))),
    call.prompt && titled("Prompt", call.prompt.map((m) => el("div.message", el("span.muted", m.role), el("div", m.parts.map(promptPart))))),
  ];
}

function samplePicker(test, shown) {
  const pick = (sample, label, i) => Object.assign(button("." + sample.status, label, () => {
    drawDetail(test, sample);
    $("detail").querySelector(".samples").children[i].focus();
  }), { ariaPressed: String(sample === shown), title: STATUSES[sample.status].filter });
  return el("div.samples", pick(test, `Verdict: ${test.score} passed`, 0),
    test.repeats.map((sample, i) => pick(sample, `${STATUSES[sample.status].mark} ${i + 1}`, i + 1)));
}

function drawDetail(test, sample = test) {
  fill($("detail"),
    el("h2", test.name),
    el("p", badge(test.status), test.flaky && [" ", el("span.badge.flaky", "flaky")], el("span.muted", ` ${test.place}:${test.line}`)),
    test.repeats && samplePicker(test, sample),
    sample.message && block(sample.message, "pre.callout." + sample.status),
    sample.notes?.map((note) => block("note: " + note, "pre.callout.noted")),
    sample.assertions && titled("Assertions", sample.assertions.map(assertion)),
    sample.changes && titled("Changes from the approved value", block(sample.changes.join("\n"))),
    sample.value && titled("Value", block(sample.value)),
    sample.call && exchange(sample.call),
    test.args && titled("Arguments", block(test.args)),
    sample.judges?.map((judge) => el("details", el("summary", el("b", "Judge "), judge.function), exchange(judge))),
    test.rerun && titled("Rerun", block(test.rerun)));
}

// The grid: a line for each case and a column for each client

const clients = [...new Set(tests.map((test) => test.client ?? ""))];
const filters = [
  ...Object.entries(STATUSES).map(([name, { filter }]) => ({ name, label: filter, holds: (test) => test.status === name })),
  { name: "flaky", label: "flaky", holds: (test) => test.flaky },
  { name: "noted", label: "with notes", holds: (test) => test.notes },
];
const body = $("grid").tBodies[0];
let columns = clients;
let lines = []; // those that pass the filters: [name, its tests]
let selected; // a test

function searchText(test) {
  const ofSample = (s) => [s.message, s.value, s.call?.reply, s.notes, s.assertions?.map((a) => !a.passed && [a.name, a.expression])];
  return (test.searchText ??= [test.name, test.place, test.args, [test, ...(test.repeats ?? [])].map(ofSample)]
    .flat(Infinity).filter(Boolean).join("\n").toLowerCase());
}

function applyFilters() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const pressed = filters.filter((filter) => filter.pressed);
  const client = $("client").value;
  const shown = tests.filter((test) => (!client || test.client === client)
    && (!pressed.length || pressed.some((filter) => filter.holds(test)))
    && words.every((word) => searchText(test).includes(word)));

  columns = client ? [client] : clients;
  lines = [...Map.groupBy(shown, (test) => test.case)];
  fill($("grid").tHead, el("tr", el("th", "Test"), columns.map((name) => el("th", name || "Result"))));
  fill($("count"), `${number(shown.length)} of ${number(tests.length)}`);
  $("empty").hidden = shown.length > 0;
  fill(body);
  drawMore();

  // The selection stays if it can, and else goes to the most urgent test on view.
  const cells = [...body.querySelectorAll("button")];
  const urgent = (status) => cells.find((cell) => cell.test.status === status);
  select(cells.find((cell) => cell.test === selected) ?? urgent("failed") ?? urgent("error") ?? urgent("needs_review") ?? cells[0]);
  const list = $("list");
  list.scrollTop = 0;
  if (selected) list.scrollTop = currentCell().closest("tr").offsetTop - list.clientHeight / 2;
}

function gridCell(test) {
  if (!test) return el("td");
  const { mark, word } = STATUSES[test.status];
  const figure = test.score ?? (test.call?.source && test.call.latency);
  const cell = button(".badge." + test.status, [el("span", `${mark} ${word}`, test.notes && "*"), el("small", figure)], () => select(cell));
  return el("td", Object.assign(cell, { test, tabIndex: -1, title: test.notes ? "has notes" : "" }));
}

function drawMore() {
  for (const [name, group] of lines.slice(body.rows.length, body.rows.length + PAGE)) {
    const cut = name.indexOf("::") + 2;
    const title = el("th", el("span.muted", name.slice(0, cut)), el("wbr"), name.slice(cut));
    const line = el("tr", title, columns.map((client) => gridCell(group.find((test) => (test.client ?? "") === client))));
    title.onclick = () => line.querySelector("button").click();
    body.append(line);
  }
  $("more").hidden = body.rows.length === lines.length;
}

const currentCell = () => body.querySelector('[aria-current="true"]');

// select shows the test of a cell, and makes that cell the grid's one stop for the Tab key.
function select(cell) {
  const previous = currentCell();
  if (previous) Object.assign(previous, { ariaCurrent: null, tabIndex: -1 });
  selected = cell?.test;
  $("detail").hidden = !cell;
  if (!cell) return;
  Object.assign(cell, { ariaCurrent: "true", tabIndex: 0 });
  drawDetail(selected);
  $("detail").scrollTop = 0;
}

// neighbour returns the nearest cell in a direction. Going up or down, it changes column if it has to.
function neighbour(cell, down, right) {
  const column = cell.parentElement.cellIndex;
  const line = cell.closest("tr");
  if (right) {
    const cells = [...line.querySelectorAll("button")];
    return cells[cells.indexOf(cell) + right];
  }
  const index = line.sectionRowIndex + down;
  if (index >= body.rows.length) drawMore();
  const target = body.rows[Math.max(0, Math.min(index, body.rows.length - 1))];
  return target.cells[column].firstChild ?? target.querySelector("button");
}

const MOVES = {
  ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1],
  PageDown: [15, 0], PageUp: [-15, 0], Home: [-Infinity, 0], End: [Infinity, 0],
};

body.onkeydown = (event) => {
  if (!MOVES[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const cell = neighbour(event.target, ...MOVES[event.key]);
  if (!cell) return;
  select(cell);
  cell.focus();
};

document.onkeydown = (event) => {
  const searching = event.target === $("search");
  if (searching ? !["Enter", "ArrowDown"].includes(event.key) : event.key !== "/") return;
  event.preventDefault();
  (searching ? currentCell() : $("search"))?.focus();
};

// Start

document.title = "bamltest: " + run.headline;
fill($("headline"), run.headline);
fill($("spending"), run.spending);
fill($("fault"), run.fault).hidden = !run.fault;
$("plots").hidden = !run.plots;
if (run.plots) drawPlots(run.plots);
if (run.tables) {
  const kinds = new Set(run.tables.map((table) => table.title.replace(/^Confusion matrix.*/s, "Confusion matrices")));
  fill($("figures-title"), el("b", "Figures "), el("span.muted", [...kinds].join(" · ")));
  fill($("tables"), run.tables.map(figureTable));
  $("figures").hidden = false;
}

fill($("filters"), filters.map((filter) => {
  const count = tests.filter(filter.holds).length;
  const toggle = button("." + filter.name, [filter.label, el("small", number(count))], () => {
    filter.pressed = !filter.pressed;
    toggle.ariaPressed = String(filter.pressed);
    applyFilters();
  });
  return count > 0 && Object.assign(toggle, { ariaPressed: "false" });
}));
if (clients.length > 1) {
  $("client").append(...clients.filter(Boolean).map((name) => Object.assign(el("option", name), { value: name })));
  $("client").hidden = false;
}
$("client").onchange = $("search").oninput = applyFilters;
$("more").onclick = drawMore;
new IntersectionObserver((entries) => entries.at(-1).isIntersecting && drawMore(), { root: $("list"), rootMargin: "400px" }).observe($("more"));
$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
applyFilters();
