// Calls the server. Paths are relative, so that the page works under a proxy's prefix.

let token = "";

export function setToken(value) {
  token = value;
}

// call returns the response, or throws an error that has the server's message and cause.
export async function call(path, options = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  let response;
  try {
    response = await fetch(path, { ...options, headers });
  } catch {
    throw new Error("The server can't be reached. If a file has changed since you chose it, choose it again.");
  }
  if (response.ok) {
    return response;
  }
  const problem = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(problem.error, { cause: problem.cause });
}

export function post(path, model, body, signal) {
  return call(`${path}?model=${encodeURIComponent(model.name)}`, { method: "POST", body, signal });
}

export async function postJSON(path, model, request, signal) {
  const response = await post(path, model, JSON.stringify(request), signal);
  return response.json();
}
