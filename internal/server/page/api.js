// Calls the server. Paths are relative, so that the page works under a proxy's prefix.

import { byId } from "./dom.js";

let token = "";

// signingIn is the promise of a new token, while the page is asking for one.
let signingIn = null;

// signIn leaves the page as it is behind its box, so no work is lost.
function signIn() {
  const dialog = byId("sign-in");
  signingIn ??= new Promise((resolve) => {
    byId("token-problem").textContent = "";
    dialog.onclose = () => signingIn && dialog.showModal();
    dialog.querySelector("form").onsubmit = async (event) => {
      event.preventDefault();
      token = byId("token").value.trim();
      try {
        // A header can't hold other characters, such as the curly quotes that a word processor adds.
        if (!/^[ -~]+$/.test(token) || (await request("v1/models", {})).status === 401) {
          throw new Error("That is not the token.");
        }
      } catch (error) {
        token = "";
        byId("token-problem").textContent = error.message;
        byId("token").select();
        return;
      }
      signingIn = null;
      byId("token").value = "";
      dialog.close();
      resolve();
    };
    dialog.showModal();
  });
  return signingIn;
}

async function request(path, options) {
  try {
    return await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  } catch (error) {
    throw options.signal?.aborted ? error : new Error("The server can't be reached.");
  }
}

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// call returns the reply's JSON, or throws an error that has the server's message and cause. It waits while the server
// is busy, and asks for the token whenever that is refused.
export async function call(path, options = {}) {
  const mostTries = 10;
  for (let tries = 1; ; tries++) {
    const response = await request(path, options);
    if (response.ok) {
      return response.json();
    }
    if (response.status === 401) {
      await signIn();
    } else if (response.status === 429 && tries < mostTries) {
      await pause(1);
    } else {
      const refusal = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
      throw new Error(refusal.error, { cause: refusal.cause });
    }
  }
}

export const withModel = (path, model) => (model ? `${path}?model=${encodeURIComponent(model.name)}` : path);

export const send = (method, path, body, signal) => call(path, { method, body: JSON.stringify(body), signal });

// upload posts a form, whose fields may be lists. A browser may hide a refusal that comes while it is still sending,
// so it first checks the token and the size.
export async function upload(path, fields, signal) {
  const { limits } = await call("v1/models", { signal });
  const body = new FormData();
  let bytes = 0;
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat().filter((value) => value !== undefined && value !== "")) {
      body.append(name, value);
      bytes += value.size ?? 0;
    }
  }
  if (bytes > limits.file_bytes) {
    const size = (n) => `${Math.ceil(n / 2 ** 20)} MB`;
    throw new Error(
      `That is ${size(bytes)}, and the limit is ${size(limits.file_bytes)}. ` +
        "Zip the file, or bring fewer students, each with all their rows.",
    );
  }
  return call(path, { method: "POST", body, signal });
}

// batches divides some items into lists that each fit in a request.
export function* batches(items, limits) {
  const most = Math.min(100, limits.rows);
  let batch = [];
  let bytes = 0;
  for (const item of items) {
    const size = new Blob([JSON.stringify(item)]).size + 1;
    if (batch.length === most || (batch.length > 0 && bytes + size > 0.9 * limits.bytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) {
    yield batch;
  }
}
