// Sends the file that a teacher drops or chooses, and offers its results for download.

import { post } from "./api.js";
import { byId, clear, count, element, paragraph, show, signature } from "./dom.js";
import { hideStudents, offerStudents } from "./students.js";

const kinds = {
  sciedbert: {
    heading: "Score a file",
    hint: "CSV, Excel or JSON Lines, with a row for each answer, and the columns that the model was trained with.",
    send: scoreFile,
  },
  dpa: {
    heading: "The students' log",
    hint: "CSV, Excel or JSON Lines, with a row for each exercise done, and the columns the model was trained with.",
    send: predictFile,
  },
};

export function offerFiles(model, limits) {
  const kind = kinds[model.kind];
  byId("files").hidden = false;
  byId("file-heading").textContent = kind.heading;
  byId("file-hint").textContent = kind.hint;
  for (const part of document.querySelectorAll("[data-kind]")) {
    part.hidden = part.dataset.kind !== model.kind;
  }
  const names = (model.info.items ?? []).map((item) => item.name).filter(Boolean);
  const options = names.map((name) => new Option(name, name));
  byId("file-item").replaceChildren(new Option("Every row names its question", ""), ...options);
  byId("upload").reset();
  clear(byId("file-result"));
  hideStudents();

  const send = () => {
    hideStudents();
    show(byId("file-result"), "Working on the file…", (signal) => kind.send(model, formOf(limits), signal));
  };
  byId("upload").onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  byId("file").onchange = () => {
    if (byId("file").files.length > 0) {
      send();
    }
  };
  acceptDrops(send);
}

// acceptDrops takes a file that is dropped anywhere, since the browser would otherwise leave the page to show it.
function acceptDrops(send) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
      byId("drop").classList.add("over");
    }
  };
  document.ondragleave = () => byId("drop").classList.remove("over");
  document.ondrop = (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
      byId("drop").classList.remove("over");
      byId("file").files = event.dataTransfer.files;
      send();
    }
  };
}

function appendLines(form, field, id) {
  const lines = byId(id).value.split("\n").map((line) => line.trim());
  for (const line of lines.filter(Boolean)) {
    form.append(field, line);
  }
}

// formOf checks the size first, since a browser may hide a refusal that comes while it is still sending.
function formOf(limits) {
  const form = new FormData();
  let bytes = 0;
  for (const id of ["file", "exercises"]) {
    for (const file of byId(id).files) {
      form.append(id, file);
      bytes += file.size;
    }
  }
  if (bytes > limits.file_bytes) {
    const size = (n) => `${(n / 2 ** 20).toFixed(1)} MiB`;
    throw new Error(`The file has ${size(bytes)}, and the limit is ${size(limits.file_bytes)}. Send it in parts.`);
  }
  appendLines(form, "set", "settings");
  form.append("details", "true");
  return form;
}

async function scoreFile(model, form, signal) {
  form.append("item", byId("file-item").value);
  appendLines(form, "keep", "keep");
  const response = await post("v1/score/file", model, form, signal);
  const rows = Number(response.headers.get("Edscore-Rows"));
  const reviews = Number(response.headers.get("Edscore-Reviews"));
  const summary = `The file has ${count(rows, "answer")}. A person should look at ${reviews.toLocaleString("en")}.`;
  const warnings = JSON.parse(`[${response.headers.get("Edscore-Warning") ?? ""}]`); // a browser joins them with commas
  const download = await offerDownload(response, "scores");
  return [paragraph("", summary), ...warnings.map((warning) => paragraph("review", warning)), ...download];
}

async function predictFile(model, form, signal) {
  const response = await post("v1/predict/file", model, form, signal);
  const download = await offerDownload(response, "predictions");
  form.delete("details");
  const converted = await post("v1/histories", model, form, signal);
  const { histories, warnings } = await converted.json();
  offerStudents(model, histories);
  const summary = paragraph("", `The log has ${count(histories.length, "student")}.`);
  return [summary, ...warnings.map((warning) => paragraph("review", warning)), ...download];
}

let downloadURL = "";

async function offerDownload(response, what) {
  const byteOrderMark = "\ufeff"; // without it, Excel doesn't read the file as UTF-8
  const content = new Blob([byteOrderMark, await response.blob()], { type: "text/csv" });
  URL.revokeObjectURL(downloadURL);
  downloadURL = URL.createObjectURL(content);
  const stem = byId("file").files[0].name.replace(/\.[^.]*$/, "");
  const attributes = { class: "download", href: downloadURL, download: `${stem}-${what}.csv` };
  return [
    element("a", attributes, `Download the ${what}`),
    signature(response.headers.get("Edscore-Model"), response.headers.get("Edscore-Model-Version")),
  ];
}
