// Scores a class's answers with a trained model.

import { batches, send, upload, withModel } from "./api.js";
import { Bringer } from "./bring.js";
import {
  button,
  clear,
  count,
  element,
  field,
  form,
  longTable,
  paragraph,
  percent,
  row,
  select,
  sentence,
  show,
  signature,
  warnings,
} from "./dom.js";
import { download, stemOf } from "./download.js";

export const answersHint = "CSV, Excel or JSON, with a row for each answer or each student. You can drop it here.";

export function readAnswers(bringer, model, signal) {
  if (!bringer.settings) {
    throw new Error("Choose a file of answers first.");
  }
  const settings = JSON.stringify({ train: bringer.settings });
  return upload(withModel("v1/answers", model), { file: bringer.files, settings }, signal);
}

export function scoringView(model, limits) {
  const result = element("div", { id: "result" });
  const bringer = new Bringer({
    name: "file",
    table: "train",
    label: "The students' answers",
    hint: answersHint,
    required: ["text"],
    model,
    onchange: () => clear(result),
  });
  const score = (file, items) => (signal, say) =>
    scoreAll(model, limits, file, items, stemOf(bringer.files[0]), signal, say);
  const submit = () =>
    show(result, "Reading the answers…", async (signal, say) => {
      const file = await readAnswers(bringer, model, signal);
      const strangers = strangersIn(file, model);
      if (strangers.length === 0) {
        return score(file, new Map())(signal, say);
      }
      return askAbout(strangers, model, (items) => show(result, "Scoring…", score(file, items)));
    });
  return [form(submit, bringer.node, element("button", {}, "Score the class")), result];
}

// strangersIn lists the file's names of questions that the model doesn't know. An empty one stands for rows with none.
function strangersIn({ answers }, model) {
  const known = model.info.items.map((item) => item.name);
  const isOnly = (name) => known.length === 1 && (name === "" || known[0] === "") && !model.info.new_item;
  return [...new Set(answers.map((answer) => answer.item))].filter((name) => !known.includes(name) && !isOnly(name));
}

function askAbout(strangers, model, goOn) {
  const most = 50;
  if (strangers.length > most) {
    throw new Error(
      `The column of questions' names has ${strangers.length} that the model doesn't know, ` +
        `such as “${strangers[0]}”. Is it the right column?`,
    );
  }
  const fold = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const known = model.info.items;
  const other = model.info.new_item ? "A new question" : "None of these: leave them unscored";
  const options = [
    ["", "Choose a question"],
    ...known.map((item, i) => [i, [item.name, item.question?.slice(0, 60)].filter(Boolean).join(": ")]),
    ["other", other],
  ];
  const pickers = strangers.map((name) => {
    const alike = known.findIndex((item) => fold(item.name) === fold(name));
    return select(options, alike < 0 ? "" : alike, { required: true, name: "stranger", "data-focus": true });
  });
  const submit = () => goOn(new Map(strangers.map((name, i) => [name, known[pickers[i].value]?.name ?? name])));
  const question = (name) =>
    name ? `Which question is “${name}”?` : "No column names these answers' question. Which is it?";
  return form(
    submit,
    element("h2", {}, "Which questions are these?"),
    strangers.map((name, i) => field(question(name), pickers[i])),
    element("button", {}, "Go on"),
  );
}

async function scoreAll(model, limits, file, items, name, signal, say) {
  const asked = file.answers.map(({ item, text, question, references }) => ({
    item: items.get(item) ?? item,
    text,
    question,
    references,
    markup: "none",
  }));
  const scores = [];
  let reply;
  for (const answers of batches(asked, limits)) {
    say(`Scored ${scores.length} of ${count(asked.length, "answer")}…`);
    reply = await send("POST", withModel("v1/score", model), { answers }, signal);
    scores.push(...reply.scores);
  }
  if (!reply) {
    throw new Error("The file has no answers.");
  }
  const all = file.answers.map((answer, i) => ({ ...answer, score: scores[i] }));
  const flagged = scores.filter((score) => score.review).length;
  const summary = `${count(all.length, "answer")}. ${flagged.toLocaleString("en")} ${flagged === 1 ? "needs" : "need"} you.`;
  const columns = ["Student", "Question", "Answer", "Score", "Confidence", "Why it needs you"];
  return [
    element("h2", { tabindex: -1, "data-focus": true }, summary),
    warnings(file.warnings),
    button("Download the scores", () => download(`${name}-scores`, rowsOf(file, all)), { class: "download" }),
    longTable(
      columns,
      all.toSorted((a, b) => urgency(b.score) - urgency(a.score) || doubt(b.score) - doubt(a.score)),
      tableRow,
    ),
    signature(reply),
  ];
}

const urgency = (score) => Number(score.review) + Number(score.reasons.includes("distress"));

// doubt is the same for all the answers that aren't flagged, which so keep their order.
const doubt = (score) => (score.review ? 1 - score.confidence : 0);

function tableRow({ student, item, text, score, row: place }) {
  const criteria = score.criteria?.map((own) => `${own.criterion} ${own.prediction}`).join(", ");
  return row(
    [
      student || `Row ${place + 1}`,
      item || score.item,
      element("span", { class: "answer", dir: "auto" }, text),
      [element("strong", {}, score.prediction ?? "None"), criteria && ` (${criteria})`],
      score.confidence === null ? "" : percent(score.confidence),
      score.review && sentence(score.note),
    ],
    ["", "flagged", "urgent"][urgency(score)],
  );
}

// rowsOf adds each answer's columns to its row. A row that has several answers names them for their questions.
function rowsOf(file, all) {
  const rows = file.rows.map((own) => ({ own, added: [] }));
  for (const { row: place, item, score } of all) {
    const prefix = all.length > rows.length ? `${item} ` : "";
    const added = [
      ["score", score.prediction],
      ...(score.criteria ?? []).map((own) => [`score ${own.criterion}`, own.prediction]),
      ["confidence", score.confidence],
      ["review", score.review],
      ["note", score.note],
    ];
    rows[place].added.push(...added.map(([column, value]) => [prefix + column, value]));
  }
  return rows;
}
