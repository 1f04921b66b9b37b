// Lists the questions that are being marked, makes a new one, and changes one.

import { batches, call, send } from "./api.js";
import { Bringer } from "./bring.js";
import { clear, count, element, field, form, paragraph, replace, select, show } from "./dom.js";
import { answersHint, readAnswers } from "./scoring.js";

export const pathOf = (name) => `v1/questions/${encodeURIComponent(name)}`;

const addressOf = (name) => `#mark/${encodeURIComponent(name)}`;

// fileWarnings has what was said of the last file, for the question's view to show once.
export const fileWarnings = [];

export async function questionsView(limits) {
  const { questions } = await call("v1/questions");
  const links = questions.map((name) => element("li", {}, element("a", { href: addressOf(name) }, name)));
  const name = element("input", { name: "name", required: true, maxlength: 60, pattern: ".*[^\\s.].*" });
  const spec = specFields({ wording: "", references: [], scale: [0, 2, 1], markup: "none" });
  const result = element("div", {});
  const source = answerSource(() => clear(result));
  let made;
  const submit = () =>
    show(result, "Reading the answers…", async (signal) => {
      const own = name.value.trim();
      if (own !== made && (await call("v1/questions")).questions.includes(own)) {
        throw new Error(`There is already a question named “${own}”. Open it above, or choose another name.`);
      }
      const answers = await source.read(signal);
      await send("PUT", pathOf(own), spec.value());
      made = own;
      await addAnswers(own, answers, limits);
      location.hash = addressOf(own);
      return [];
    });
  return [
    element("h1", {}, "Mark a class"),
    links.length > 0 && [element("h2", {}, "Go on marking"), element("ul", { class: "questions" }, links)],
    element("h2", {}, "A new question"),
    form(
      submit,
      field("A name for it, such as 8A condensation", name),
      spec.node,
      source.node,
      element("button", {}, "Start marking"),
    ),
    result,
  ];
}

// specFields asks for a question's wording, model answer and scale. It keeps whatever else the spec has.
export function specFields(spec) {
  const box = (name, text) => element("textarea", { name, rows: 2, dir: "auto", required: true }, text);
  const wording = box("wording", spec.wording);
  const reference = box("reference", spec.references[0]);
  const scale = (spec.scale ?? []).map((value, i) =>
    element("input", { type: "number", step: "any", required: true, value, name: ["low", "high", "step"][i] }),
  );
  const labels = ["Lowest mark", "Highest mark", "In steps of"];
  return {
    node: [
      field("The question", wording),
      field("A model answer", reference),
      element(
        "div",
        { class: "pickers" },
        scale.map((input, i) => field(labels[i], input)),
      ),
    ],
    value: () => ({
      wording: wording.value,
      references: [reference.value, ...spec.references.slice(1)],
      scale: spec.scale && scale.map((input) => input.valueAsNumber),
      labels: spec.labels,
      markup: spec.markup,
    }),
  };
}

// answerSource reads the answers to one question from a file. If that has several questions, it asks which.
export function answerSource(onchange) {
  const choice = element("div", {});
  const bringer = new Bringer({
    name: "file",
    table: "train",
    label: "The students' answers",
    hint: answersHint,
    required: ["text"],
    onchange: () => {
      replace(choice);
      onchange();
    },
  });
  async function read(signal) {
    const file = await readAnswers(bringer, null, signal);
    const byItem = Map.groupBy(file.answers, (answer) => answer.item);
    const picker = choice.querySelector("select");
    if (byItem.size === 0) {
      throw new Error("The file has no answers.");
    }
    if (byItem.size > 1 && !picker) {
      const options = [...byItem].map(([item, own], i) => [i, `${item || "No name"} (${count(own.length, "answer")})`]);
      const asked = select([["", "Choose a question"], ...options], "", { name: "which", required: true });
      replace(choice, field("The question to mark", asked));
      asked.focus();
      throw new Error(`The file has ${byItem.size} questions. Choose the one to mark.`);
    }
    fileWarnings.splice(0, Infinity, ...file.warnings);
    return [...byItem.values()][picker?.value ?? 0].map((answer) => ({ ...answer, cells: file.rows[answer.row] }));
  }
  return { node: [bringer.node, choice], read };
}

// addAnswers numbers some answers after the question's own, and leaves out any row that it already has.
// An id is the answer's place and then its student's name, so that ids are in the file's order.
export async function addAnswers(name, answers, limits) {
  const { answers: earlier } = await call(pathOf(name));
  const had = Map.groupBy(earlier, (answer) => JSON.stringify(answer.cells));
  const fresh = answers.filter((answer) => !had.get(JSON.stringify(answer.cells))?.pop());
  const last = Math.max(0, ...earlier.map((answer) => Number(/^\d{5} /.exec(answer.id)?.[0] ?? 0)));
  const numbered = fresh.map(({ student, text, cells }, i) => {
    const place = last + i + 1;
    const who = Array.from(student).slice(0, 50).join("") || `Answer ${place}`;
    return { id: `${String(place).padStart(5, "0")} ${who}`, text, cells };
  });
  for (const batch of batches(numbered, limits)) {
    await send("POST", `${pathOf(name)}/answers`, { answers: batch });
  }
}

export const studentOf = (id) => id.replace(/^\d{5} /, "");

// settingsOf offers to change a question, to add answers to it, and to delete it. It calls reopen after a change.
export function settingsOf(name, spec, limits, reopen) {
  const section = (title, label, work, ...controls) => {
    const result = element("div", {});
    const submit = () =>
      show(result, "Saving…", async (signal) => {
        await work(signal);
        return [];
      });
    const content = form(submit, controls, element("button", {}, label));
    return element("details", {}, element("summary", {}, title), content, result);
  };
  const fields = specFields(spec);
  const source = answerSource(() => {});
  return [
    section(
      "Change the question, the model answer or the scale",
      "Save",
      async () => {
        await send("PUT", pathOf(name), fields.value());
        reopen();
      },
      fields.node,
    ),
    section(
      "Add answers from another file",
      "Add them",
      async (signal) => {
        await addAnswers(name, await source.read(signal), limits);
        reopen();
      },
      source.node,
    ),
    section(
      "Delete this question",
      "Delete it",
      async () => {
        await call(pathOf(name), { method: "DELETE" });
        location.hash = "#mark";
      },
      paragraph("", "Its answers and your marks go too, and that can't be undone."),
    ),
  ];
}
