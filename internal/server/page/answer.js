// Scores the answer that a teacher types.

import { send, withModel } from "./api.js";
import { clear, element, field, form, paragraph, percent, row, select, show, signature, table } from "./dom.js";

// A span is marked if its effect is among the largest few, and is at least a share of the largest and a fixed amount.
const mostMarks = 5;
const leastShare = 0.2;
const leastEffect = 0.005;

export function answerView(model) {
  const items = [...model.info.items];
  const options = items.map((item, i) => [i, item.name || "The model's question"]);
  if (model.info.new_item) {
    options.push([items.length, "A new question"]);
    items.push({ ...model.info.new_item, name: "(a new question)", isNew: true });
  }
  const picker = select(options, 0, { name: "item" });
  const asked = paragraph("quoted");
  const box = (name, rows) => element("textarea", { name, rows, dir: "auto", spellcheck: "false" });
  const [question, reference, text] = [box("question", 2), box("reference", 2), box("text", 5)];
  const context = element(
    "div",
    {},
    field("The question as it was asked", question),
    field("A model answer", reference),
  );
  const result = element("div", { id: "score", "aria-live": "polite" });

  // The fields for a question and a model answer are offered only where the model needs them.
  picker.onchange = () => {
    const item = items[picker.value];
    asked.textContent = item.question ?? "";
    question.value = "";
    reference.value = "";
    context.hidden = !item.isNew;
  };
  picker.onchange();

  const submit = () =>
    show(result, "Scoring…", async (signal) => {
      const item = items[picker.value];
      const answer = { item: item.name, text: text.value, question: question.value, reference: reference.value };
      const reply = await send("POST", withModel("v1/score", model), { answers: [answer], explain: true }, signal);
      context.hidden &&= !reply.scores[0].reasons.includes("no_context");
      return [describe(reply.scores[0], item), signature(reply)];
    });
  const whole = form(
    submit,
    (items.length > 1 || items[0].name) && field("Question", picker),
    asked,
    context,
    field("The student's answer", text),
    element("button", {}, "Score"),
    element("span", { class: "hint" }, "or press Ctrl+Enter"),
  );
  whole.oninput = () => clear(result);
  whole.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      submit();
    }
  };
  return [whole, result];
}

function describe(result, item) {
  if (result.prediction === null) {
    return [paragraph("headline", "No score"), describeReview(result)];
  }
  const isNumber = item.ordered && !Number.isNaN(Number(item.highest));
  const outOf = isNumber ? ` out of ${item.highest}` : "";
  return [
    paragraph("headline", `Score: ${result.prediction}${outOf}`),
    paragraph("", `The chance that a person would give this score is ${percent(result.confidence)}.`),
    describeReview(result),
    describeCriteria(result),
    describeProbabilities(result),
    describeSpans(result, item),
  ];
}

function describeReview(result) {
  if (result.review) {
    return [paragraph("review", element("strong", {}, "A person should look at this one:"), ` ${result.note}.`)];
  }
  return result.note ? [paragraph("", `Note: ${result.note}.`)] : [];
}

function describeCriteria(result) {
  if (!result.criteria) {
    return [];
  }
  const cells = (own) => [own.criterion, own.prediction, percent(own.confidence), own.review ? "Yes" : "No"];
  const rows = result.criteria.map((own) => row(cells(own)));
  return [table("The criteria", ["Criterion", "Score", "Chance", "Needs a look"], rows)];
}

function describeProbabilities(result) {
  const rows = result.probabilities.map(({ level, probability }) => {
    const bar = element("progress", { value: probability, "aria-hidden": true });
    const chance = element("div", { class: "chance" }, bar, element("span", {}, percent(probability)));
    return row([level, chance], level === result.prediction ? "chosen" : "");
  });
  return table("How a person would score it", ["Score", "Chance"], rows);
}

function describeSpans(result, item) {
  if (result.explanation.length === 0) {
    return [];
  }
  const heading = element("h3", {}, "The words that mattered");
  const least = Math.max(leastEffect, leastShare * Math.abs(result.explanation[0].effect));
  const spans = result.explanation.filter((span) => Math.abs(span.effect) >= least).slice(0, mostMarks);
  if (spans.length === 0) {
    return [heading, paragraph("", "No single part of the answer changes its score.")];
  }
  const measure = item.ordered ? "Effect on the score" : `Effect on the chance of ${result.prediction}`;
  const signed = (effect) => `${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(2)}`;
  const rows = spans.map((span) => row([mark(span), signed(span.effect)]));
  return [
    heading,
    element("p", { class: "quoted", id: "marked", dir: "auto" }, ...markSpans(result.text, spans)),
    table("", ["Words", measure], rows),
    paragraph("hint", "An effect is the difference from the same answer without those words."),
  ];
}

const mark = (span) => element("mark", { class: span.effect > 0 ? "for" : "against" }, span.text);

function markSpans(text, spans) {
  const characters = Array.from(text); // the server's offsets count code points, and a string's indexes don't
  const pieces = [];
  let done = 0;
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    pieces.push(characters.slice(done, span.start).join(""), mark(span));
    done = span.end;
  }
  return [...pieces, characters.slice(done).join("")];
}
