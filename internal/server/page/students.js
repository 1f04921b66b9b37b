// Shows how one student's prediction moved as their log grew.

import { postJSON } from "./api.js";
import { chart } from "./chart.js";
import { byId, clear, count, element, paragraph, percent, row, show, table } from "./dom.js";

const steps = 25;

export function hideStudents() {
  byId("students").hidden = true;
  clear(byId("trend"));
}

export function offerStudents(model, histories) {
  const select = byId("student");
  select.replaceChildren();
  for (const history of histories) {
    select.append(new Option(history.student));
  }
  select.onchange = () => {
    show(byId("trend"), "Predicting…", (signal) => describeTrend(model, histories[select.selectedIndex], signal));
  };
  byId("students").hidden = false;
  select.onchange();
}

async function describeTrend(model, history, signal) {
  const reply = await postJSON("v1/predict", model, { histories: [history], steps }, signal);
  const [estimate] = reply.estimates;
  return model.info.yes_no ? describeChance(estimate) : describeScore(estimate, reply.level);
}

// describeScore is for a test score, whose range holds the share of scores that level gives.
function describeScore(estimate, level) {
  // Two digits of the interval's width are all that a prediction can claim.
  const width = estimate.high - estimate.low;
  const decimals = width > 0 ? Math.max(0, 1 - Math.floor(Math.log10(width))) : 2;
  const number = (x) => x.toFixed(decimals);
  const range = (point) => `${number(point.low)} to ${number(point.high)}`;

  const first = estimate.trend[0];
  const last = estimate.trend.at(-1);
  const summary = `The prediction was ${number(first.prediction)} after ${count(first.after, "exercise")}, ` +
    `and is ${number(last.prediction)} after ${last.after}.`;
  const rows = estimate.trend.map((point) => row([describeMoment(point), number(point.prediction), range(point)]));
  const numbers = table("", ["Exercises done", "Prediction", "Likely range"], rows);
  return [
    paragraph("headline", `Predicted score: ${number(estimate.prediction)}`),
    paragraph("", `It is likely to be from ${range(estimate)}. Such a range holds ${percent(level)} of scores.`),
    ...describeNote(estimate),
    chart(estimate.trend, summary, "Test score"),
    paragraph("hint", `The line is the prediction, and the band is its likely range. ${summary}`),
    element("details", {}, element("summary", {}, "The numbers"), numbers),
  ];
}

// describeChance is for an outcome of yes or no.
function describeChance(estimate) {
  const first = estimate.trend[0];
  const summary = `The chance was ${percent(first.prediction)} after ${count(first.after, "exercise")}, ` +
    `and is ${percent(estimate.prediction)} after ${estimate.trend.at(-1).after}.`;
  const rows = estimate.trend.map((point) => row([describeMoment(point), percent(point.prediction)]));
  return [
    paragraph("headline", `Chance of a yes: ${percent(estimate.prediction)}`),
    ...describeNote(estimate),
    chart(estimate.trend, summary, "Chance of a yes"),
    paragraph("hint", summary),
    element("details", {}, element("summary", {}, "The numbers"), table("", ["Exercises done", "Chance"], rows)),
  ];
}

function describeNote(estimate) {
  return estimate.note ? [paragraph("review", `Note: ${estimate.note}.`)] : [];
}

function describeMoment(point) {
  if (typeof point.time === "number") {
    return `${point.after}, by day ${Math.floor(point.time)}`;
  }
  if (!point.time) {
    return String(point.after);
  }
  return `${point.after}, by ${new Date(point.time).toLocaleDateString(undefined, { dateStyle: "medium" })}`;
}
