// Builds the page's elements. A string always becomes text, and never markup.

export const byId = (id) => document.getElementById(id);

export function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const paragraph = (className, ...children) => element("p", { class: className }, ...children);

// row makes a table's row, whose first cell is its heading.
export function row([heading, ...cells], className = "") {
  const rest = cells.map((cell) => element("td", {}, cell));
  return element("tr", { class: className }, element("th", { scope: "row" }, heading), ...rest);
}

export function table(caption, columns, rows) {
  const headings = columns.map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("table", {}, element("caption", {}, caption), head, element("tbody", {}, ...rows));
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const signature = (model, version) => paragraph("hint", `Model ${model}, version ${version}`);

const running = new Map();

// clear empties an area, and stops the work that was to fill it.
export function clear(area) {
  running.get(area)?.abort();
  area.replaceChildren();
}

// show fills an area with the elements that some work returns, or with its error. It stops the area's earlier work,
// so that a slow reply can't take the place of a later one.
export async function show(area, waitingText, work) {
  clear(area);
  const controller = new AbortController();
  running.set(area, controller);
  area.append(paragraph("hint", waitingText));
  let content;
  try {
    content = await work(controller.signal);
  } catch (error) {
    content = [element("p", { class: "problem", role: "alert" }, error.message)];
  }
  if (!controller.signal.aborted) {
    area.replaceChildren(...content);
  }
}
