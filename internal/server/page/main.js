// Lists what the server can do, and shows the view that the address names.

import { answerView } from "./answer.js";
import { call } from "./api.js";
import { acceptDrops } from "./bring.js";
import { classView } from "./class.js";
import { byId, element, replace, show } from "./dom.js";
import { markingView } from "./marking.js";
import { questionsView } from "./questions.js";
import { scoringView } from "./scoring.js";

// tasksOf gives each a path, a title, and a function that makes its view. That of a model is made once, so that leaving
// it loses nothing.
function tasksOf({ models, limits, marks }) {
  const tasks = [];
  if (marks) {
    const make = (name) => (name ? markingView(name, limits) : questionsView(limits));
    tasks.push({ path: "mark", title: "Mark a class", make });
  }
  for (const model of models) {
    const hasTwin = models.some((other) => other !== model && other.kind === model.kind);
    const add = (path, title, view) => {
      const whole = hasTwin ? `${title}: ${model.name}` : title;
      let made;
      const make = () => (made ??= [element("h1", {}, whole), view(model, limits)]);
      tasks.push({ path: `${path}-${encodeURIComponent(model.name)}`, title: whole, make });
    };
    if (model.kind === "sciedbert") {
      add("score", "Score a class", scoringView);
      add("try", "Try an answer", answerView);
    } else {
      add("help", model.info.members > 0 ? "Who needs help" : "Mastery", classView);
    }
  }
  return tasks;
}

let tasks;

async function open() {
  tasks ??= tasksOf(await call("v1/models"));
  const [path, rest = ""] = location.hash.slice(1).split("/");
  const task = tasks.find((other) => other.path === path) ?? tasks[0];
  const link = (other) =>
    element("a", { href: `#${other.path}`, "aria-current": other === task && "page" }, other.title);
  replace(byId("nav"), element("strong", {}, "edscore"), tasks.map(link));
  document.title = `${task.title} · edscore`;
  return task.make(decodeURIComponent(rest));
}

window.onhashchange = () => show(byId("view"), "Loading…", open);
window.onhashchange();
acceptDrops();
