// The public API. Paths are relative, so the explorer also works under a proxy's prefix.

import { inWords } from "./messages.js";
import { queryString } from "./routes.js";

const KEY = "lookalike.key";
const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 1000;
const MOST_RETRIES = 5;

/** A refusal or a failed task. `problem` is all that the service said about it. */
export class ApiError extends Error {
  constructor(problem) {
    super(inWords(problem));
    this.problem = problem;
  }
}

export const currentKey = () => sessionStorage.getItem(KEY) ?? "";

export function setKey(key) {
  sessionStorage.setItem(KEY, key);
  dispatchEvent(new Event("keychange"));
}

export const documentPath = (id) => `documents/${encodeURIComponent(id)}`;

/** A client for one collection, whose requests and waits end with `signal`. */
export function api(signal, collection, key = currentKey()) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const url = (path, query) => path + queryString({ collection, ...query });

  async function request(method, path, query, body) {
    const options = { method, signal, headers, body: JSON.stringify(body) };
    if (body) options.headers = { ...headers, "Content-Type": "application/json" };
    for (let retries = 0; ; retries++) {
      const response = await fetch(url(path, query), options).catch((error) => {
        throw signal?.aborted ? error : unreachable();
      });
      if (response.ok) return response;
      const seconds = Number(response.headers.get("Retry-After"));
      if (response.status !== 503 || !seconds || retries === MOST_RETRIES) {
        throw refusal(response.status, await response.json().catch(() => null));
      }
      await pause(seconds * 1000, signal);
    }
  }

  const get = async (path, query) => (await request("GET", path, query)).json();

  async function send(method, path, body, query) {
    const response = await request(method, path, query, body);
    return response.status === 204 ? null : response.json();
  }

  /** An ad, and when it left its feed if it has. */
  async function getAd(id) {
    const response = await request("GET", documentPath(id));
    return [await response.json(), response.headers.get("X-Closed-At")];
  }

  /** Resolves to the task's result. `onProgress` gets each state on the way. */
  async function follow(task, onProgress) {
    for (
      let wait = FIRST_POLL_MS;
      task.status !== "succeeded";
      wait = Math.min(wait * 1.5, LONGEST_POLL_MS)
    ) {
      if (task.status === "failed") throw new ApiError(task.error);
      onProgress(task);
      await pause(wait, signal);
      task = await get(`tasks/${encodeURIComponent(task.id)}`);
    }
    return task.result;
  }

  /** For routes that answer 202 with a task until their result exists. */
  async function computed(path, query, onProgress) {
    for (;;) {
      const response = await request("GET", path, query);
      if (response.status !== 202) return response.json();
      await follow(await response.json(), onProgress);
    }
  }

  /** A link cannot carry the key, so the file is fetched and then handed to the browser. */
  async function download(path, query, name) {
    const href = URL.createObjectURL(await (await request("GET", path, query)).blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** Only XMLHttpRequest reports how much of a body has been sent. */
  async function upload(path, query, file, onSent) {
    await requireUnchanged(file);
    return new Promise((resolve, reject) => {
      const transfer = new XMLHttpRequest();
      transfer.open("POST", url(path, query));
      transfer.responseType = "json";
      Object.entries(headers).forEach((header) => transfer.setRequestHeader(...header));
      transfer.upload.onprogress = (event) => onSent(event.loaded / event.total);
      transfer.onload = () =>
        transfer.status === 202
          ? resolve(transfer.response)
          : reject(refusal(transfer.status, transfer.response));
      transfer.onerror = transfer.onabort = () => reject(unreachable());
      signal?.addEventListener("abort", () => transfer.abort());
      const body = new FormData();
      body.append("file", file);
      transfer.send(body);
    });
  }

  return { get, getAd, send, follow, computed, download, upload };
}

/** A browser will not read a file that changed after it was chosen, and reports a network error. */
async function requireUnchanged(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    const detail = `“${file.name}” has changed or moved since you chose it. Choose it again.`;
    throw new ApiError({ detail: `${detail} What you said about its columns is kept.` });
  }
}

const unreachable = () => new ApiError({ detail: "The service did not answer. Is it running?" });

const refusal = (status, problem) =>
  new ApiError(
    problem?.detail ? problem : { detail: `The service answered with status ${status}.` },
  );

async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}
