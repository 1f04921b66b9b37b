// Builds the page's elements. A string always becomes text, and never markup.

export const byId = (id) => document.getElementById(id);

// fill takes a function as the listener of an event such as onclick, and leaves out whatever is false or missing.
export function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node[name] = value;
    } else if (value !== false && value !== undefined) {
      node.setAttribute(name, value);
    }
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const replace = (node, ...children) => {
  node.replaceChildren();
  return fill(node, {}, children);
};

export const paragraph = (className, ...children) => element("p", { class: className }, ...children);

export const problem = (error) => element("p", { class: "problem", role: "alert" }, error.message);

export const warnings = (texts) => texts.map((text) => paragraph("review", text));

export const button = (text, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, text);

export const field = (label, control) => element("label", {}, element("span", {}, label), control);

// select takes pairs of a value and its text.
export function select(options, chosen, attributes = {}) {
  const node = element(
    "select",
    attributes,
    options.map(([value, text]) => new Option(text, value)),
  );
  node.value = chosen;
  return node;
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element("form", { onsubmit }, ...children);
}

// row makes a table's row, whose first cell is its heading.
export function row([heading, ...cells], className = "") {
  const rest = cells.map((cell) => element("td", {}, cell));
  return element("tr", { class: className }, element("th", { scope: "row" }, heading), rest);
}

// table labels each cell with its column, for a narrow screen to show.
export function table(caption, columns, rows, className = "") {
  for (const tr of rows) {
    columns.forEach((name, i) => (tr.cells[i].dataset.label = name));
  }
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      columns.map((name) => element("th", { scope: "col" }, name)),
    ),
  );
  const title = caption && element("caption", {}, caption);
  return element("table", { class: className }, title, head, element("tbody", {}, rows));
}

// longTable shows some items a hundred at a time, and tells shown of each hundred.
export function longTable(columns, items, rowOf, shown = () => {}) {
  const step = 100;
  const node = table("", columns, [], "stacked");
  const body = node.tBodies[0];
  const more = button("Show more", () => showMore(), { class: "quiet" });
  function showMore() {
    const some = items.slice(body.rows.length, body.rows.length + step);
    body.append(...table("", columns, some.map(rowOf)).tBodies[0].rows);
    more.hidden = body.rows.length === items.length;
    shown(some);
  }
  showMore();
  return [node, more];
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1)}.`;

export const signature = (reply) => paragraph("hint", `Model ${reply.model}, version ${reply.model_version}`);

const running = new WeakMap();

// clear empties an area, and stops the work that was to fill it.
export function clear(area) {
  running.get(area)?.abort();
  area.replaceChildren();
}

// show fills an area with the elements that some work returns, or with its error. It stops the area's earlier work,
// so that a slow reply can't take the place of a later one. The work may change what is said while it runs.
export async function show(area, waitingText, work) {
  clear(area);
  const controller = new AbortController();
  running.set(area, controller);
  const waiting = element("p", { class: "hint", role: "status" }, waitingText);
  area.append(waiting);
  let content;
  try {
    content = await work(controller.signal, (text) => (waiting.textContent = text));
  } catch (error) {
    content = [problem(error), button("Try again", () => show(area, waitingText, work), { class: "quiet" })];
  }
  if (!controller.signal.aborted) {
    replace(area, content);
    area.querySelector("[data-focus]")?.focus();
  }
}
