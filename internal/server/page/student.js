// Shows one student: their prediction, the reasons for it, how it moved, and their mastery.

import { chart } from "./chart.js";
import { button, count, element, paragraph, percent, row, sentence, show, table } from "./dom.js";

// formatOf gives a score two digits of its interval's width, which is all that it can claim.
export function formatOf({ low, high }, info) {
  const decimals = high > low ? Math.max(0, 1 - Math.floor(Math.log10(high - low))) : 2;
  return info.yes_no ? percent : (x) => x.toFixed(decimals);
}

const phrasings = [
  [/^correct$/, (value) => `gets ${value} of answers right`],
  [/^correct in part (.*)/s, (value, part) => `gets ${value} right in ${part}`],
  [/^interactions$/, (value) => (value === "0" ? "has done nothing" : `has done ${count(Number(value), "thing")}`)],
  [/^interactions with \S+ (.*)/s, (value, kind) => `has used ${kind} ${count(Number(value), "time")}`],
  [/^time since the last interaction$/, (value) => `was last active ${value} ago`],
  [/^elapsed_time$/, (value) => `spends ${value} on an exercise`],
  [/^exp_time$/, (value) => `spends ${value} on an explanation`],
  [/(.*)/s, (value, name) => `${name.replaceAll("_", " ")} is ${value}`],
];

export function describeFactor({ name, value, usual }) {
  const [pattern, phrase] = phrasings.find(([own]) => own.test(name));
  return `${phrase(value, pattern.exec(name)[1])}, where ${usual} is usual`;
}

export const weakestFirst = (skills) => skills.toSorted((a, b) => a.mastery - b.mastery);

export function openStudent(name, outcome, info, ask) {
  const content = element("div", {});
  const dialog = element(
    "dialog",
    { id: "student", "aria-label": name, onclose: () => dialog.remove() },
    element(
      "div",
      { class: "bar" },
      element("h2", {}, name),
      button("Close", () => dialog.close(), { class: "quiet" }),
    ),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  show(content, "Predicting…", async (signal) => {
    const [student] = (await ask(signal)).students;
    return [student.trend && describeOutcome(student, outcome, info), student.skills && describeSkills(student.skills)];
  });
}

function describeOutcome(student, outcome, info) {
  const format = formatOf(student, info);
  const range = (point) => `${format(point.low)} to ${format(point.high)}`;
  const effect = ({ effect: size }) => `${size > 0 ? "+" : "−"}${format(Math.abs(size))}`;
  const factors = student.explanation.map((factor) => row([sentence(describeFactor(factor)), effect(factor)]));
  const { trend } = student;
  const summary =
    `It was ${format(trend[0].prediction)} after ${count(trend[0].after, "interaction")}, ` +
    `and is ${format(student.prediction)} after ${trend.at(-1).after.toLocaleString("en")}.`;
  const columns = ["Interactions", outcome, ...(info.yes_no ? [] : ["Likely range"])];
  const points = trend.map((point) =>
    row([momentOf(point), format(point.prediction), range(point)].slice(0, columns.length)),
  );
  return [
    paragraph("headline", `${outcome}: ${format(student.prediction)}`),
    !info.yes_no &&
      paragraph("", `It is likely to be from ${range(student)}. Such a range holds ${percent(info.level)} of scores.`),
    student.note && paragraph("review", sentence(student.note)),
    factors.length > 0 && table("Why", ["Beside a usual student", "Effect"], factors),
    trend.length > 1 && [
      chart(trend, summary, outcome, info.yes_no),
      paragraph("hint", summary),
      element("details", {}, element("summary", {}, "The numbers"), table("", columns, points)),
    ],
  ];
}

// momentOf keeps a date as the log has it, whatever the browser's own zone.
function momentOf({ after, day }) {
  if (!day) {
    return String(after);
  }
  const date = () => new Date(day).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
  return `${after}, by ${/^-?\d+$/.test(day) ? `day ${day}` : date()}`;
}

function describeSkills(skills) {
  if (skills.length === 0) {
    return paragraph("", "No skill has been practised.");
  }
  const rows = weakestFirst(skills).map((skill) => {
    const bar = element("progress", { value: skill.mastery, "aria-hidden": "true" });
    const mastery = element("div", { class: "chance" }, bar, element("span", {}, percent(skill.mastery)));
    return row([skill.part, mastery, `${percent(skill.low)} to ${percent(skill.high)}`, skill.answers]);
  });
  return table(
    "Mastery of the skills that they have practised",
    ["Skill", "Mastery", "Likely range", "Answers"],
    rows,
    "stacked",
  );
}
