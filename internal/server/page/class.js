// Lists a class in order of who needs help most, from their log.

import { upload, withModel } from "./api.js";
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
  problem,
  replace,
  row,
  select,
  sentence,
  show,
  signature,
  warnings,
} from "./dom.js";
import { download, stemOf } from "./download.js";
import { describeFactor, formatOf, openStudent, weakestFirst } from "./student.js";

export function classView(model) {
  const { info } = model;
  const result = element("div", { id: "result" });
  const onchange = () => clear(result);
  const bring = (options) => new Bringer({ model, onchange, ...options });
  const log = bring({
    name: "log",
    table: "log",
    label: "The log",
    multiple: true,
    required: ["student", "exercise"],
    hint: "A row for each exercise or click. You can drop it here.",
  });
  const list = bring({
    name: "list",
    table: "scores",
    label: info.yes_no ? "The class list" : "The class list, if you have one",
    required: ["student"],
    hint: "A row for each student. The log doesn't name those who have done nothing.",
  });
  const key = bring({ name: "key", label: "The answer key", hint: "A row for each exercise, with its right answer." });
  const day = element("input", { name: "day", type: info.course_time ? "number" : "date", oninput: onchange });
  const outcomes = (info.outcomes ?? []).map((name) => [name, name]);
  const outcome = select(outcomes, outcomes[0]?.[0], { name: "outcome", onchange });

  const submit = () =>
    show(result, "Reading the log…", async (signal) => {
      if (!log.settings) {
        throw new Error("Choose the log first.");
      }
      if (info.yes_no && !list.settings) {
        throw new Error(
          "Choose the class list too. Students who have done nothing are often most at risk, " +
            "and the log doesn't name them.",
        );
      }
      if (info.yes_no && log.has("time") && !day.value && !list.has("taken_at")) {
        throw new Error("Give the day to ask on. How long a student has been away depends on it.");
      }
      const scores = list.settings && structuredClone(list.settings);
      if (scores?.columns && day.value) {
        scores.columns.taken_at = {};
      }
      const fields = {
        file: log.files,
        at: list.files,
        exercises: key.files,
        day: day.value,
        outcome: outcome.value,
        settings: JSON.stringify({ log: log.settings, scores: scores ?? undefined }),
      };
      const ask = (more, stop = signal) => upload(withModel("v1/class", model), { ...fields, ...more }, stop);
      return new Register(info, await ask({}), ask, stemOf(list.files[0] ?? log.files[0])).node;
    });
  return [
    form(
      submit,
      log.node,
      list.node,
      element("details", {}, element("summary", {}, "If the log doesn't say which answers were right"), key.node),
      element(
        "div",
        { class: "pickers" },
        field(info.course_time ? "At the start of this day of the course" : "At the start of this day", day),
        outcomes.length > 1 && field("Outcome", outcome),
      ),
      element("button", {}, "Show the class"),
    ),
    result,
  ];
}

// A Register shows a class. Reasons take far longer than predictions, so it asks for those of the rows on show.
class Register {
  #info;
  #ask;
  #outcome;
  #students;
  // sign is 1 if a higher prediction is more worrying, and otherwise -1.
  #sign;
  #reasons = Promise.resolve();
  #trouble = element("div", {});

  constructor(info, reply, ask, name) {
    this.#info = info;
    this.#ask = ask;
    this.#students = reply.students.map((student, place) => ({ ...student, place, why: element("span", {}) }));
    const yesIsGood = /^(is_?)?(pass|complet|succe|graduat)/i.test(reply.outcome);
    this.#sign = info.yes_no && !yesIsGood ? 1 : -1;
    this.predicts = info.members > 0;
    const named = reply.outcome && `“${reply.outcome}”`;
    this.#outcome = info.yes_no ? `Chance of ${named || "a yes"}` : `Predicted ${named || "score"}`;

    const listed = element("div", {});
    const search = element("input", { type: "search", name: "find", oninput: () => draw() });
    const order = select(
      [
        [1, "Highest first"],
        [-1, "Lowest first"],
      ],
      this.#sign,
      { name: "order" },
    );
    order.onchange = () => {
      this.#sign = Number(order.value);
      draw();
    };
    const draw = () => replace(listed, this.#table(search.value.trim().toLowerCase()));
    draw();
    const absent = this.#students.filter((student) => !student.in_log).length;
    const strangers = absent > this.#students.length / 2;
    this.node = [
      element(
        "h2",
        { tabindex: -1, "data-focus": true },
        count(this.#students.length, "student"),
        this.predicts && `: ${this.#outcome}`,
      ),
      absent > 0 &&
        paragraph(
          strangers ? "review" : "",
          `${absent} of them ${absent === 1 ? "is" : "are"} not in the log.`,
          strangers && " Do the two files name students in the same way?",
        ),
      warnings(reply.warnings),
      element("div", { class: "pickers" }, field("Find a student", search), this.predicts && field("Order", order)),
      button(
        "Download the list",
        () => show(this.#trouble, "Finding everyone's reasons…", () => this.#download(name)),
        { class: "download" },
      ),
      this.#trouble,
      listed,
      signature(reply),
    ];
  }

  // need is higher for a student who needs help more. One who has practised nothing comes first.
  #need(student) {
    return this.predicts ? this.#sign * student.prediction : -(meanMastery(student) ?? -1);
  }

  #ranked = () => this.#students.toSorted((a, b) => this.#need(b) - this.#need(a));

  #table(sought) {
    const found = this.#ranked().filter((student) => nameOf(student).toLowerCase().includes(sought));
    const opener = (student) =>
      button(
        nameOf(student),
        () => {
          const ask = (signal) => this.#ask({ only: student.place, detail: "all" }, signal);
          openStudent(nameOf(student), this.#outcome, this.#info, ask);
        },
        { class: "link" },
      );
    if (!this.predicts) {
      const columns = ["Student", "Mean mastery", "Skills practised", "Weakest skills"];
      return longTable(columns, found, (student) => row([opener(student), ...masteryCells(student)]));
    }
    const rowOf = (student) => {
      this.#sayWhy(student);
      return row([opener(student), this.#predictionCell(student), student.why]);
    };
    const explain = (some) => this.#explain(some).catch((error) => replace(this.#trouble, problem(error)));
    return longTable(["Student", this.#outcome, "Why"], found, rowOf, explain);
  }

  #predictionCell(student) {
    const format = formatOf(student, this.#info);
    const range = !this.#info.yes_no && ` (${format(student.low)} to ${format(student.high)})`;
    return [element("strong", {}, format(student.prediction)), range];
  }

  #why(student) {
    const worries = (student.explanation ?? []).filter((factor) => this.#sign * factor.effect > 0).slice(0, 2);
    return [!student.in_log && "Not in the log.", ...worries.map((factor) => sentence(describeFactor(factor)))]
      .filter(Boolean)
      .join(" ");
  }

  #sayWhy(student) {
    student.why.textContent = this.#why(student) || (student.explanation ? "Nothing stands out." : "…");
  }

  // explain sends one request at a time, each for students who still have no reasons.
  #explain(students) {
    const atOnce = 50;
    const work = async () => {
      const waiting = students.filter((student) => !student.explanation);
      for (let start = 0; start < waiting.length; start += atOnce) {
        const some = waiting.slice(start, start + atOnce);
        const reply = await this.#ask({ only: some.map((student) => student.place).join(), detail: "reasons" });
        some.forEach((student, i) => {
          student.explanation = reply.students[i].explanation;
          this.#sayWhy(student);
        });
      }
    };
    this.#reasons = this.#reasons.then(work, work);
    return this.#reasons;
  }

  async #download(name) {
    if (this.predicts) {
      await this.#explain(this.#students);
    }
    const ranks = new Map(this.#ranked().map((student, i) => [student, i + 1]));
    const rows = this.#students.map((student) => ({
      own: student.cells ?? [["student", student.student]],
      added: [["rank", ranks.get(student)], ...this.#addedTo(student)],
    }));
    download(`${name}-${this.predicts ? "predictions" : "mastery"}`, rows);
    return [];
  }

  #addedTo(student) {
    if (!this.predicts) {
      return student.skills.map((skill) => [`mastery of ${skill.part}`, skill.mastery]);
    }
    const range = this.#info.yes_no
      ? []
      : [
          ["low", student.low],
          ["high", student.high],
        ];
    const rest = [
      ["asked on", student.day],
      ["why", this.#why(student)],
      ["note", student.note],
    ];
    return [[this.#outcome.replace(/[“”]/g, ""), student.prediction], ...range, ...rest];
  }
}

// nameOf adds to a student's id the cells of any columns of names.
function nameOf({ student, cells = [] }) {
  const names = cells.filter(([column, cell]) => /name/i.test(column) && cell && !student.includes(cell));
  return names.length > 0 ? `${names.map(([, cell]) => cell).join(" ")} (${student})` : student;
}

function meanMastery({ skills }) {
  return skills.length === 0 ? null : skills.reduce((sum, skill) => sum + skill.mastery, 0) / skills.length;
}

function masteryCells(student) {
  const mean = meanMastery(student);
  const weakest = weakestFirst(student.skills)
    .slice(0, 3)
    .map((skill) => `${skill.part} (${percent(skill.mastery)})`);
  return [
    mean === null ? "Not practised" : element("strong", {}, percent(mean)),
    student.skills.length,
    weakest.join(", "),
  ];
}
