// Calls to the server. Patients' values travel in bodies, never in an address.
import { byId } from "./dom.js";
import { chosenProfile } from "./profile.js";

export const HTML = "text/html";
export const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const LARGEST_UPLOAD = 100_000_000;

// Kept in memory only, so closing the page forgets it.
let token = "";

/** @returns {Promise<string>} */
function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
  const [field] = dialog.getElementsByTagName("input");
  field.value = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(field.value.trim()), { once: true }));
}

/** @param {File} file @param {File} [profile] */
export function form(file, profile) {
  const parts = new FormData();
  parts.append("file", file);
  if (profile) parts.append("profile", profile);
  return parts;
}

/**
 * Query parameters with no value are left out. A file goes with the chosen profile. A refusal is thrown.
 * @param {string} path @param {Call} request
 */
export async function call(path, { method, query = [], body, accept = "application/json" } = {}) {
  if (body instanceof File && body.size > LARGEST_UPLOAD)
    throw new Error("the file is over 100 MB; the command line takes larger files");
  const address = `api/v1/${path}?${new URLSearchParams(query.filter(([, value]) => value))}`;
  const sent = body instanceof File ? form(body, chosenProfile()) : body;
  for (;;) {
    const headers = { accept, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(address, { method: method ?? (body ? "POST" : "GET"), headers, body: sent }).catch(
      () => {
        throw new Error("hemalens did not answer. Is it still running, and is the file unchanged since you chose it?");
      },
    );
    if (response.ok) return response;
    if (response.status !== 401) throw new Error((await response.json()).detail);
    token = await askForToken();
  }
}

/** @param {string} path @param {Call} [request] */
export const json = async (path, request) => (await call(path, request)).json();
