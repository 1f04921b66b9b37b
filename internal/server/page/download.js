// Gives people their own file back, with columns added.

import { element } from "./dom.js";

// quote keeps a spreadsheet from taking a student's words for a formula.
function quote(cell) {
  let text = String(cell ?? "");
  if (/^[\t\r]|^[\s\p{C}]*[=+\-@＝＋－＠]/u.test(text) && !/^-\d+([.,]\d+)?$/.test(text)) {
    text = `'${text}`;
  }
  return /[,;\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// byColumn keys each of a row's cells by its column, and keeps apart columns that share a name.
function byColumn(pairs, side) {
  const cells = new Map();
  for (const [name, cell] of pairs) {
    let nth = 0;
    while (cells.has(JSON.stringify([side, name, nth]))) {
      nth++;
    }
    cells.set(JSON.stringify([side, name, nth]), cell);
  }
  return cells;
}

// download saves rows as CSV. Each has its own cells and the added ones, as pairs of a column and a value.
export function download(name, rows) {
  const all = rows.map(({ own, added }) => new Map([...byColumn(own, "own"), ...byColumn(added, "added")]));
  const keys = [...new Set(all.flatMap((cells) => [...cells.keys()]))];
  const columnsOf = (side) => keys.filter((key) => JSON.parse(key)[0] === side);
  const header = columnsOf("own").map((key) => JSON.parse(key)[1]);
  for (const key of columnsOf("added")) {
    let column = JSON.parse(key)[1];
    while (header.some((taken) => taken.toLowerCase() === column.toLowerCase())) {
      column = `edscore ${column}`;
    }
    header.push(column);
  }
  const columns = [...columnsOf("own"), ...columnsOf("added")];
  const lines = [header, ...all.map((cells) => columns.map((key) => cells.get(key)))];
  const byteOrderMark = "\ufeff"; // Without it, Excel doesn't read the file as UTF-8.
  const text = byteOrderMark + lines.map((cells) => `${cells.map(quote).join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stemOf = (file) => file.name.replace(/(\.[a-z0-9]{1,7}){1,2}$/i, "");
