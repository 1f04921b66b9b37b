// Keeps one question's answers, marks, scores and groups in step with the server's.

import { call, send } from "./api.js";
import { pathOf } from "./questions.js";

export class Markbook {
  // scores has each answer's, and marks each of the teacher's, by id. A mark is there as soon as it is given.
  scores = new Map();
  marks = new Map();
  // groups has lists of ids. They stay as they are while marks are given, so that nothing moves under the teacher's hand.
  groups = [];
  ideas = { credited: [], mistakes: [] };
  progress = null;
  // undoable has, for each step, the marks that its answers had before.
  undoable = [];
  // unsaved counts the steps that the server has yet to acknowledge, and error is that of the last which failed.
  unsaved = 0;
  error = null;
  onchange = () => {};
  #path;
  #saving = Promise.resolve();
  #advising = new AbortController();

  static async open(name) {
    const book = new Markbook();
    book.#path = pathOf(name);
    const { answers, marks, ...spec } = await call(book.#path);
    book.spec = spec;
    book.answers = new Map(answers.map((answer) => [answer.id, answer]));
    book.marks = new Map(marks.map(({ id, score }) => [id, score]).filter(([, score]) => book.levels.includes(score)));
    await book.#score();
    await book.regroup();
    book.#advise();
    return book;
  }

  get levels() {
    if (this.spec.labels) {
      return this.spec.labels;
    }
    const [low, high, step] = this.spec.scale;
    const length = Math.round((high - low) / step) + 1;
    return Array.from({ length }, (_, i) => String(Number((low + i * step).toPrecision(10))));
  }

  unmarked = (ids) => ids.filter((id) => !this.marks.has(id));

  // flagged lists those of some answers that still need the teacher.
  flagged = (ids) => this.unmarked(ids).filter((id) => this.scores.get(id).review);

  async regroup() {
    await this.#saving;
    const { groups } = await call(`${this.#path}/groups`);
    this.groups = groups.map((group) => group.ids);
    this.onchange();
  }

  mark(ids, score) {
    this.undoable.push(ids.map((id) => [id, this.marks.get(id)]));
    this.#change(ids.map((id) => [id, score]));
  }

  // undo returns the ids whose marks it took back.
  undo() {
    const earlier = this.undoable.pop() ?? [];
    const grouped = new Set(this.groups.flat());
    const loose = earlier.filter(([id, score]) => score === undefined && !grouped.has(id)).map(([id]) => id);
    if (loose.length > 0) {
      this.groups.unshift(loose);
    }
    if (earlier.length > 0) {
      this.#change(earlier);
    }
    return earlier.map(([id]) => id);
  }

  // change takes pairs of an id and a mark, which is undefined to withdraw it. Changes are saved in order.
  #change(pairs) {
    this.#advising.abort();
    this.#apply(pairs);
    this.error = null;
    this.unsaved++;
    this.onchange();
    this.#saving = this.#saving.then(async () => {
      await this.#save(pairs);
      this.unsaved--;
      this.onchange();
      if (this.unsaved === 0 && !this.error) {
        this.#advise();
      }
    });
  }

  #apply(pairs) {
    for (const [id, score] of pairs) {
      if (score === undefined) {
        this.marks.delete(id);
      } else {
        this.marks.set(id, score);
      }
    }
  }

  // save tries until the server is reached, so that an outage loses no mark.
  async #save(pairs) {
    const marks = pairs.filter(([, score]) => score !== undefined).map(([id, score]) => ({ id, score }));
    const ids = pairs.filter(([, score]) => score === undefined).map(([id]) => id);
    for (;;) {
      try {
        await (marks.length > 0 && send("POST", `${this.#path}/marks`, { marks }));
        await (ids.length > 0 && send("POST", `${this.#path}/unmarks`, { ids }));
        await (this.unsaved === 1 && this.#score());
        this.error = this.error?.cause ? this.error : null;
        return;
      } catch (error) {
        const advice = error.cause
          ? "That mark was not saved, so load the page again."
          : "Your marks will be saved once it can be.";
        this.error = new Error(`${error.message} ${advice}`, { cause: error.cause });
        if (error.cause) {
          return;
        }
        this.onchange();
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
    }
  }

  async #score() {
    const { scores } = await call(`${this.#path}/scores`);
    this.scores = new Map(scores.map((score) => [score.id, score]));
  }

  // advise fetches what takes longer than scores, once the teacher has paused.
  async #advise() {
    this.#advising = new AbortController();
    const { signal } = this.#advising;
    await new Promise((resolve) => setTimeout(resolve, this.progress ? 700 : 0));
    try {
      this.ideas = await call(`${this.#path}/ideas`, { signal });
      this.progress = await call(`${this.#path}/progress`, { signal });
      this.onchange();
    } catch {
      // The last advice stands until the next mark.
    }
  }

  saved = () => this.#saving;
}
