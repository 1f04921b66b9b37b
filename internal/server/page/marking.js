// Lets a teacher mark one question's answers by groups, with a key for each mark.

import { button, byId, count, element, paragraph, problem, replace, sentence, show, warnings } from "./dom.js";
import { download } from "./download.js";
import { highlight } from "./highlight.js";
import { Markbook } from "./markbook.js";
import { fileWarnings, settingsOf, studentOf } from "./questions.js";

export async function markingView(name, limits) {
  const book = await Markbook.open(name);
  const reopen = () => show(byId("view"), "Reading the answers…", () => markingView(name, limits));
  window.onbeforeunload = (event) => {
    if (book.unsaved > 0) {
      event.preventDefault();
    }
  };
  return [
    element("h1", {}, name),
    paragraph("wording", book.spec.wording),
    book.spec.references.map((reference) => paragraph("hint", `Model answer: ${reference}`)),
    warnings(fileWarnings.splice(0)),
    new Desk(name, book).node,
    settingsOf(name, book.spec, limits, reopen),
  ];
}

// keysOf gives a mark of one digit that key, and the other marks letters while those last.
function keysOf(levels) {
  const letters = [..."abcdefghilmnopqrstvwxyz"];
  return new Map(levels.map((level) => [level, /^\d$/.test(level) ? level : letters.shift()]));
}

// A Desk draws a markbook. Whatever takes a mark is a card, which has the ids of its answers and a key of its own.
class Desk {
  #book;
  #keys;
  // opened has the keys of the lists that have been unfolded.
  #opened = new Set();
  #status = element("p", { role: "status", id: "status" });
  #trouble = element("div", {});
  #cards = element("div", { id: "cards" });
  #advice = element("aside", {});
  #undo = button("Undo", () => this.#takeBack(), { class: "quiet", id: "undo", "aria-keyshortcuts": "u" });

  constructor(name, book) {
    this.#book = book;
    this.#keys = keysOf(book.levels);
    const save = async () => {
      await book.saved();
      download(`${name}-marks`, this.#rows());
    };
    const regroup = () => book.regroup().catch((error) => replace(this.#trouble, problem(error)));
    const bar = element(
      "div",
      { class: "bar" },
      this.#status,
      element(
        "div",
        {},
        this.#undo,
        button("Group again", regroup, { class: "quiet" }),
        button("Download", save, { class: "download" }),
      ),
    );
    const keys = paragraph(
      "hint keys",
      "Press a mark's key to give it to the outlined group or answer. " +
        "J and K move, Enter unfolds a group, and U undoes.",
    );
    const columns = element("div", { class: "columns" }, this.#cards, this.#advice);
    this.node = element("div", { onkeydown: (event) => this.#press(event) }, bar, this.#trouble, keys, columns);
    book.onchange = () => this.#draw();
    this.#draw();
    this.#allCards()[0]?.setAttribute("data-focus", "");
  }

  #allCards = () => [...this.#cards.querySelectorAll(".card")];

  #press(event) {
    const key = event.key.toLowerCase();
    const isUndo = event.ctrlKey || event.metaKey ? key === "z" : key === "u";
    if (!isUndo && (event.ctrlKey || event.metaKey || event.altKey)) {
      return;
    }
    const card = event.target.closest(".card");
    const level = this.#book.levels.find((own) => this.#keys.get(own) === key);
    const step = { j: 1, k: -1 }[key];
    if (isUndo) {
      this.#takeBack();
    } else if (step) {
      const all = this.#allCards();
      all[Math.max(0, all.indexOf(card) + step)]?.focus();
    } else if (card && level !== undefined && !event.repeat) {
      // A key that is held must not mark the whole class.
      this.#book.mark(card.ids, level);
    } else if (key === "enter" && event.target === card) {
      card.querySelector("summary")?.click();
    } else {
      return;
    }
    event.preventDefault();
  }

  #takeBack() {
    const [first] = this.#book.undo();
    this.#allCards()
      .findLast((card) => card.ids.includes(first))
      ?.focus();
  }

  // draw keeps the focus on the same control. If its card has gone, that goes to the card which has taken its place.
  #draw() {
    const book = this.#book;
    const focused = this.#cards.contains(document.activeElement) ? document.activeElement : null;
    const oldKeys = this.#allCards().map((card) => card.dataset.key);
    const from = oldKeys.indexOf(focused?.closest(".card")?.dataset.key);
    const groups = book.groups.filter((ids) => book.unmarked(ids).length > 0);
    const marked = [...book.answers.keys()].filter((id) => book.marks.has(id));
    replace(
      this.#cards,
      groups.map((ids) => this.#groupCard(ids)),
      marked.length > 0 && this.#fold("marked", `Your marks (${marked.length})`, marked),
    );
    if (focused) {
      const find = (key) => this.#cards.querySelector(`[data-key="${CSS.escape(key)}"]`);
      const others = [...oldKeys.slice(from + 1), ...oldKeys.slice(0, from).reverse()];
      const same = find(focused.dataset.key);
      (same ?? others.map(find).find(Boolean) ?? this.#undo).focus({ preventScroll: Boolean(same) });
    }
    this.#drawStatus();
    this.#drawAdvice();
  }

  #drawStatus() {
    const book = this.#book;
    const all = [...book.answers.keys()];
    const left = book.flagged(all).length;
    replace(
      this.#status,
      element("strong", {}, `${left} still ${left === 1 ? "needs" : "need"} you.`),
      ` You have marked ${book.marks.size} of ${all.length}.`,
      book.unsaved > 0 && " Saving…",
    );
    this.#undo.setAttribute("aria-disabled", book.undoable.length === 0);
    const worrying = all.filter((id) => book.scores.get(id).reasons.includes("distress"));
    replace(
      this.#trouble,
      book.error && problem(book.error),
      worrying.map((id) =>
        paragraph("problem", element("strong", {}, `${studentOf(id)} may be in distress: `), book.answers.get(id).text),
      ),
    );
  }

  #drawAdvice() {
    const { ideas, progress } = this.#book;
    const list = (title, kind, all) =>
      all.length > 0 && [
        element("h2", {}, title),
        element(
          "ul",
          { id: `ideas-${kind}` },
          all.map(({ phrase, ids }) =>
            element("li", {}, element("mark", { class: kind, dir: "auto" }, phrase), ` ${count(ids.length, "answer")}`),
          ),
        ),
      ];
    const verdict = progress?.ready
      ? "That is enough to leave it the answers that don't need you, though marking whole groups flatters it."
      : "That is not yet enough to leave it the rest.";
    replace(
      this.#advice,
      list("What the class got wrong most", "against", ideas.mistakes),
      list("Ideas that earn credit", "for", ideas.credited),
      progress?.tested > 0 &&
        new Set(this.#book.marks.values()).size > 1 && [
          element("h2", {}, "When to stop"),
          paragraph(
            "",
            `Without seeing each, the model gives ${progress.agreed} of your ${count(progress.tested, "mark")}. `,
            verdict,
          ),
        ],
    );
  }

  #groupCard(members) {
    const book = this.#book;
    const ids = book.unmarked(members);
    const key = `group ${members[0]}`;
    if (ids.length === 1) {
      return this.#answerCard(ids[0], key);
    }
    const likely = [...Map.groupBy(ids, (id) => book.scores.get(id).prediction)].sort(
      (a, b) => b[1].length - a[1].length,
    );
    const scores = likely.map(([level, own]) => `${level} for ${own.length}`).join(", ");
    const heading = `${count(ids.length, "answer")} like this`;
    return this.#card(
      key,
      ids,
      heading,
      paragraph(
        "about",
        element("strong", {}, heading),
        ` The model gives ${scores}. ${book.flagged(ids).length} need you.`,
      ),
      highlight(book.answers.get(ids[0]), book.ideas),
      element("div", { class: "furthest" }, "Least like it: ", highlight(book.answers.get(ids.at(-1)), book.ideas)),
      this.#buttons(key, ids, likely[0][0]),
      this.#fold(`all ${key}`, `See all ${ids.length}`, ids),
    );
  }

  #answerCard(id, key) {
    const book = this.#book;
    const score = book.scores.get(id);
    const mark = book.marks.get(id);
    const verdict = mark === undefined ? `The model gives ${score.prediction}.` : `You gave ${mark}.`;
    const lacks = book.ideas.credited.filter((idea) => !idea.from && !idea.ids.includes(id)).map((idea) => idea.phrase);
    return this.#card(
      key,
      [id],
      studentOf(id),
      paragraph(
        "about",
        element("strong", {}, studentOf(id)),
        ` ${verdict} `,
        mark === undefined && score.review && element("span", { class: "why" }, sentence(score.note)),
      ),
      highlight(book.answers.get(id), book.ideas),
      lacks.length > 0 && paragraph("hint", `Seems to lack: ${lacks.join("; ")}`),
      this.#buttons(key, [id], mark ?? score.prediction),
    );
  }

  #card(key, ids, label, ...children) {
    const card = element("article", { class: "card", tabindex: 0, "data-key": key, "aria-label": label }, children);
    card.ids = ids;
    return card;
  }

  // buttons are left out of the order of tabbing where a key does the same.
  #buttons(key, ids, likely) {
    const label = ids.length > 1 ? `Give all ${ids.length}` : "Give";
    return element(
      "div",
      { class: "marks" },
      element("span", {}, label),
      this.#book.levels.map((level) => {
        const shortcut = this.#keys.get(level);
        const text = [level, shortcut && shortcut !== level && element("kbd", {}, shortcut)];
        return button(text, () => this.#book.mark(ids, level), {
          class: level === likely ? "" : "quiet",
          tabindex: shortcut && -1,
          "aria-label": `${label} ${level}`,
          "aria-keyshortcuts": shortcut,
          "data-key": `${level} for ${key}`,
        });
      }),
    );
  }

  // fold draws its answers only once it is unfolded.
  #fold(key, title, ids) {
    const isOpen = this.#opened.has(key);
    const onclick = (event) => {
      event.preventDefault();
      this.#opened[isOpen ? "delete" : "add"](key);
      this.#draw();
    };
    return element(
      "details",
      { open: isOpen },
      element("summary", { onclick, "data-key": key }, title),
      isOpen && ids.map((id) => this.#answerCard(id, `${key === "marked" ? "marked" : "answer"} ${id}`)),
    );
  }

  #rows() {
    return [...this.#book.answers.values()].map(({ id, text, cells }) => {
      const score = this.#book.scores.get(id);
      const added = [
        ["score", score.prediction],
        ["marked by", score.marked ? "teacher" : "model"],
        ["confidence", score.confidence],
        ["review", score.review],
        ["note", score.note],
      ];
      return {
        own: cells ?? [
          ["id", id],
          ["text", text],
        ],
        added,
      };
    });
  }
}
