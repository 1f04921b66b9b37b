// Shows in an answer the words of the ideas that it has.

import { element } from "./dom.js";

const plainWords = new Set(
  (
    "the and are was has had but for its you can got get not this that with from they them then " +
    "than when what there their because have into will would which also some very"
  ).split(" "),
);

// stemOf is empty for a word that says little.
function stemOf(word) {
  const lower = word.toLowerCase();
  return (lower.length < 3 && !/\d/.test(lower)) || plainWords.has(lower) ? "" : lower.replace(/s$/, "").slice(0, 5);
}

const piecesOf = (text) => text.split(/([\p{L}\p{N}]+)/u);

function stemsOf(ideas, id) {
  const own = ideas.filter((idea) => idea.ids.includes(id));
  return new Set(
    own
      .flatMap((idea) =>
        piecesOf(idea.phrase)
          .filter((_, i) => i % 2 === 1)
          .map(stemOf),
      )
      .filter(Boolean),
  );
}

export function highlight({ id, text }, { credited, mistakes }) {
  const kinds = [
    ["for", stemsOf(credited, id)],
    ["against", stemsOf(mistakes, id)],
  ];
  const pieces = piecesOf(text).map((piece, i) => {
    const kind = i % 2 === 1 && kinds.find(([, stems]) => stems.has(stemOf(piece)))?.[0];
    return kind ? element("mark", { class: kind }, piece) : piece;
  });
  return element("p", { class: "answer", dir: "auto" }, text ? pieces : element("em", {}, "No answer"));
}
