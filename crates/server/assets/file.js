import { call, HTML, XLSX } from "./api.js";
import { actions, button, byId, element, entries, formById } from "./dom.js";
import { readFiles } from "./reading.js";
import { clear, downloadButton, printButton, report, show } from "./results.js";
import { worklist } from "./worklist.js";

const DOWNLOADS = [
  ["Excel", "xlsx", XLSX],
  ["CSV", "csv", "text/csv"],
  ["Reports", "html", HTML],
  ["HL7", "hl7", "x-application/hl7-v2+er7"],
  ["FHIR", "fhir.json", "application/fhir+json"],
];

/** Makes a study's model the one that files are screened with. @param {string} study @param {string} name */
export function useModel(study, name) {
  const models = /** @type {HTMLSelectElement} */ (byId("file-model"));
  if (![...models.options].some(({ value }) => value === study)) models.append(new Option(name, study));
  models.value = study;
  models.dispatchEvent(new Event("change", { bubbles: true }));
  location.hash = "file";
}

function options() {
  return entries(formById("file-form")).map(([name, value]) => [
    name,
    name === "prevalence" ? `${Number(value) / 100}` : value,
  ]);
}

function closeReport() {
  clear(byId("file-report"));
  byId("file-work").hidden = false;
}

/** @param {File} body @param {Pairs} query @param {HTMLElement} opener */
async function personReport(body, query, opener) {
  const content = await report("screen", { body, query });
  byId("file-work").hidden = true;
  const back = button("Back to the worklist", () => {
    closeReport();
    opener.focus();
  });
  return [actions(back, printButton()), ...content];
}

/** @param {File} body @param {Pairs} query */
async function results(body, query) {
  const response = await call("screen", { body, query });
  const downloads = DOWNLOADS.map(([text, extension, accept]) =>
    downloadButton(text, `screening.${extension}`, "screen", { body, query, accept }),
  );
  return [
    element("h2", {}, `Results for ${body.name}`),
    element("p", { class: "lead" }, response.headers.get("hemalens-summary")),
    actions("Download:", downloads),
    ...worklist(await response.json(), (number, opener) =>
      show(byId("file-report"), personReport(body, [...query, ["sample", `${number}`]], opener)),
    ),
  ];
}

/** @param {Catalog} catalog */
export function setUpFile(catalog) {
  const { refresh } = readFiles("file", catalog, (file, query) => {
    closeReport();
    show(byId("file-result"), results(file, [...options(), ...query]), { focus: false });
  });
  byId("file-options").addEventListener("change", refresh);
  byId("file-form").addEventListener("submit", (event) => event.preventDefault());
}
