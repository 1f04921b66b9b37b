// Takes a file that is dropped or chosen, shows its first rows, and asks which column is which.

import { upload, withModel } from "./api.js";
import { button, clear, element, field, paragraph, replace, select, show } from "./dom.js";

const roleNames = {
  student: "Student",
  item: "Question's name",
  text: "Answer",
  question: "Question's wording",
  reference: "Model answer",
  exercise: "Exercise",
  correct: "Right or wrong",
  time: "When",
  part: "Skill or topic",
  response: "Option chosen",
  elapsed_time: "Time taken",
  exp_time: "Time on the explanation",
  taken_at: "Day of asking",
};

const timeRoles = ["time", "taken_at", "elapsed_time", "exp_time"];
const units = [
  ["", "as usual"],
  ["ms", "milliseconds"],
  ["s", "seconds"],
  ["min", "minutes"],
  ["h", "hours"],
  ["d", "days"],
];

// A Bringer has one table: train for answers, log, or scores for a class list. With none, it only takes the file.
// onchange is called whenever the file, or the way to read it, changes.
export class Bringer {
  files = [];
  // settings is null until the file has been previewed.
  settings = null;
  #options;
  #preview = element("div", {});

  constructor(options) {
    this.#options = options;
    const input = element("input", { type: "file", name: options.name, multiple: options.multiple });
    input.onchange = () => {
      this.take([...input.files]);
      input.value = ""; // Otherwise choosing the same file again, once it is corrected, would do nothing.
    };
    this.node = element(
      "section",
      { class: "bring" },
      element("div", { class: "drop" }, field(options.label, input), paragraph("hint", options.hint)),
      this.#preview,
    );
    this.node.bringer = this;
  }

  // take forgets all that was chosen for the last file.
  take(files) {
    if (files.length === 0) {
      return;
    }
    this.#forget();
    const kept = this.#options.multiple ? files : files.slice(0, 1);
    show(this.#preview, "Reading the file…", async (signal) => {
      // A copy stays as it was previewed, whatever then happens to the file.
      const copies = await Promise.all(kept.map(async (file) => new File([await file.arrayBuffer()], file.name)));
      return this.#look(copies, "", signal);
    });
  }

  #forget() {
    clear(this.#preview);
    this.files = [];
    this.settings = null;
    this.#options.onchange();
  }

  async #look(files, sheet, signal) {
    const { table, model, onchange } = this.#options;
    const preview = table && (await upload(withModel("v1/preview", model), { file: files[0], table, sheet }, signal));
    signal.throwIfAborted();
    this.files = files;
    this.settings = preview?.settings ?? {};
    onchange();
    const name = element("strong", {}, files.map((file) => file.name).join(", "));
    const heading = paragraph(
      "chosen-file",
      name,
      button("Remove", () => this.#forget(), { class: "quiet" }),
    );
    return preview ? [heading, this.#sheetPicker(preview), firstRows(preview), this.#pickers(preview)] : [heading];
  }

  #sheetPicker({ sheets }) {
    const files = this.files;
    const onchange = (event) => {
      const sheet = event.target.value;
      this.#forget();
      show(this.#preview, "Reading the sheet…", (signal) => this.#look(files, sheet, signal));
    };
    const options = sheets.map((name) => [name, name]);
    return sheets.length > 1 && field("Sheet", select(options, this.settings.sheet[0], { onchange }));
  }

  #pickers(preview) {
    const layout = this.settings.format;
    const roles = layout ? [] : preview.roles;
    const looksLikeDate = (cell) => /^\d\d?[/.-]\d\d?[/.-]\d{2,4}/.test(cell);
    const orders = [
      ["", "Tell from the file"],
      ["day-first", "Day first"],
      ["month-first", "Month first"],
    ];
    const onchange = (event) => this.#set(this.settings, "dates", event.target.value);
    const hasDates = this.#options.table !== "train" && preview.rows.flat().some(looksLikeDate);
    const known = layout === "wide" ? "It has columns for each question." : `It is an export from ${layout}.`;
    return [
      layout && paragraph("", known, " Its columns need no choosing."),
      element(
        "div",
        { class: "pickers" },
        roles.map((role) => this.#rolePicker(role, preview)),
        hasDates && field("Dates", select(orders, this.settings.dates ?? "", { name: "dates", onchange })),
      ),
    ];
  }

  #set(target, key, value) {
    target[key] = value;
    this.#options.onchange();
  }

  #rolePicker(role, preview) {
    const columns = this.settings.columns;
    const guessed = columns[role];
    const joined = guessed.columns?.join(" + ") ?? guessed.first_of?.join(" or ");
    const same = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const exact = preview.columns.find((name) => name === guessed.column);
    const near = guessed.column && (exact ?? preview.columns.find((name) => same(name) === same(guessed.column)));
    const first = joined ?? near ?? guessed.column ?? "";
    const names = [...new Set([...preview.columns, first].filter(Boolean))];
    const required = this.#options.required.includes(role);
    const options = [["", required ? "Choose a column" : "None"], ...names.map((name) => [name, name])];
    const picker = select(options, first, { name: role, required });
    const detail = element("div", {});
    const showDetail = () => replace(detail, this.#detailOf(role, preview, picker.value));
    picker.onchange = () => {
      this.#set(columns, role, picker.value === first ? guessed : { column: picker.value });
      showDetail();
    };
    showDetail();
    return element("div", {}, field(roleNames[role], picker), detail);
  }

  // detailOf asks what a column's numbers count, if that is in doubt.
  #detailOf(role, preview, name) {
    const column = this.settings.columns[role];
    const cells = preview.rows.map((cells) => cells[preview.columns.indexOf(name)]).filter(Boolean);
    const numbers = cells.map((cell) => Number(cell.replace(",", "."))).filter(Number.isFinite);
    if (timeRoles.includes(role) && (numbers.length > 0 || column.unit)) {
      const onchange = (event) => this.#set(column, "unit", event.target.value);
      const unit = units.find(([short, long]) => [short, long].includes(column.unit ?? ""))?.[0] ?? "";
      return field("Counted in", select(units, unit, { name: `${role}-unit`, onchange }));
    }
    if (role === "correct" && (numbers.some((x) => x > 1) || column.out_of)) {
      const oninput = (event) => this.#set(column, "out_of", event.target.value);
      return field("Out of", element("input", { value: column.out_of ?? "", inputmode: "decimal", oninput }));
    }
    return null;
  }

  // has reports whether a role has a column.
  has(role) {
    const column = this.settings?.columns?.[role];
    return Boolean(column?.column || column?.columns || column?.first_of);
  }
}

function firstRows({ columns, rows }) {
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, { dir: "auto" }, cell)),
    );
  const body = element(
    "tbody",
    {},
    rows.map((cells) => line("td", cells)),
  );
  const attributes = { class: "first-rows", tabindex: 0, role: "region", "aria-label": "The file's first rows" };
  return element("div", attributes, element("table", {}, element("thead", {}, line("th", columns)), body));
}

// acceptDrops takes a file that is dropped anywhere, since the browser would otherwise leave the page to show it.
// It goes to the place that it is dropped on, or else to the first that has none.
export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
    }
  };
  document.ondrop = (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
      const all = [...document.querySelectorAll(".bring")].filter((node) => node.checkVisibility());
      const target = event.target.closest?.(".bring") ?? all.find((node) => node.bringer.files.length === 0) ?? all[0];
      target?.bringer.take([...event.dataTransfer.files]);
    }
  };
}
