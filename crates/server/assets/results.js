// Getting from a form or a file to a result on the page.
import { call, HTML, XLSX } from "./api.js";
import { actions, button, byId, element, problem } from "./dom.js";

/** @type {WeakMap<HTMLElement, object>} */
const latestWork = new WeakMap();

/** Empties a region, and drops what is still on its way there. @param {HTMLElement} region */
export function clear(region) {
  latestWork.delete(region);
  region.ariaBusy = null;
  region.replaceChildren();
}

/**
 * Fills a region with what `work` gives, or with why it failed. An earlier, slower answer never wins.
 * @param {HTMLElement} region @param {Promise<Node[]>} work
 */
export async function show(region, work, { focus = true } = {}) {
  latestWork.set(region, work);
  region.ariaBusy = "true";
  const content = await work.catch((error) => [problem(error)]);
  if (latestWork.get(region) !== work) return;
  clear(region);
  region.append(...content);
  if (focus) {
    region.focus({ preventScroll: true });
    region.scrollIntoView();
  }
}

/**
 * Shows a result on submit, and withdraws it as soon as the form no longer matches it.
 * @param {HTMLFormElement} form @param {HTMLElement} region @param {() => Promise<Node[]>} work
 */
export function onSubmit(form, region, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    show(region, work());
  });
  for (const edit of ["input", "reset"]) form.addEventListener(edit, () => clear(region));
}

/**
 * Calls `take` with each file that is chosen in an input or dropped on its label.
 * @param {string} id @param {(file: File) => unknown} take
 */
export function onFile(id, take) {
  const input = /** @type {HTMLInputElement} */ (byId(id));
  const zone = /** @type {HTMLElement} */ (input.parentElement);
  input.addEventListener("change", () => input.files?.length && take(input.files[0]));
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (!dataTransfer?.files.length) return;
    const first = new DataTransfer();
    first.items.add(dataTransfer.files[0]);
    input.files = first.files;
    take(first.files[0]);
  });
}

/**
 * The body of a report that the server renders, with its text already escaped.
 * @param {string} path @param {Call} [request]
 */
export async function report(path, request) {
  const response = await call(path, { ...request, accept: HTML });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // The address holds the task, so a link within the report scrolls without changing it.
  for (const link of page.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      document.querySelector(link.getAttribute("href") ?? "")?.scrollIntoView();
    });
  }
  return [...page.querySelectorAll("main > *")];
}

export const printButton = () => button("Print", () => window.print());

/** @param {string} text @param {string} name @param {string} path @param {Call} [request] */
export function downloadButton(text, name, path, request) {
  return button(text, async (pressed) => {
    try {
      const href = URL.createObjectURL(await (await call(path, request)).blob());
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      pressed.parentElement?.after(problem(error));
    }
  });
}

/** A report under buttons to print it and to save its rows. @param {string} path @param {Call} request */
export async function reportWithWorkbook(path, request) {
  const workbook = downloadButton("Download Excel", `${path}.xlsx`, path, { ...request, accept: XLSX });
  return [actions(printButton(), workbook), ...(await report(path, request))];
}
