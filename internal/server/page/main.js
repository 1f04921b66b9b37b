// Loads the list of models, and shows the parts of the page that suit the chosen one.

import { offerAnswers } from "./answers.js";
import { call, setToken } from "./api.js";
import { byId, clear, show } from "./dom.js";
import { offerFiles } from "./files.js";

function choose(model, limits) {
  const scoresAnswers = model.kind === "sciedbert";
  byId("title").textContent = scoresAnswers ? "Score an answer" : "Predict test scores";
  document.title = `${byId("title").textContent} · edscore`;
  byId("answers").hidden = !scoresAnswers;
  clear(byId("score"));
  if (scoresAnswers) {
    offerAnswers(model);
  }
  offerFiles(model, limits);
}

async function start() {
  let reply;
  try {
    const response = await call("v1/models");
    reply = await response.json();
  } catch (error) {
    if (error.cause !== "unauthorized") {
      throw error;
    }
    if (!byId("unlock").hidden) {
      throw new Error("That is not the token.");
    }
    byId("unlock").hidden = false;
    byId("token").focus();
    return [];
  }
  const { models, limits } = reply;
  byId("unlock").hidden = true;
  byId("model-choice").hidden = models.length <= 1;
  if (models.length === 0) {
    throw new Error("This server has no trained model. Apps reach its questions under /v1/questions.");
  }
  byId("model").replaceChildren(...models.map((model) => new Option(model.name)));
  byId("model").onchange = () => choose(models[byId("model").selectedIndex], limits);
  choose(models[0], limits);
  return [];
}

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  show(byId("start-result"), "Checking…", start);
};
show(byId("start-result"), "Loading…", start);
