import { call, json } from "./api.js";
import {
  actions,
  button,
  byId,
  checkbox,
  element,
  entries,
  fieldset,
  formById,
  labelled,
  note,
  select,
} from "./dom.js";
import { useModel } from "./file.js";
import { offerProfile } from "./profile.js";
import { clear, downloadButton, onFile, printButton, report, show } from "./results.js";

const POLL_MILLISECONDS = 300;
const ROLES = [
  ["negative", "Negative"],
  ["positive", "Positive"],
  ["", "Left out"],
];

/** @param {TableColumn} target @param {TableColumn[]} columns */
function labelsAndFeatures(target, columns) {
  const labels = Object.entries(target.labels).sort((a, b) => b[1] - a[1]);
  // Of two labels the rarer is positive, unless one is a plain yes.
  const positive = labels.length === 2 && (labels.find(([label]) => /^(1|yes|true)$/i.test(label)) ?? labels[1])[0];
  const roles = labels.map(([label, count]) =>
    labelled(
      `${label} (${count})`,
      select({ "data-label": label }, ROLES, label === positive ? "positive" : "negative"),
    ),
  );
  const features = columns
    .filter((column) => column !== target && !column.ignored)
    .map(({ header }) => checkbox(header, { value: header, checked: true }));
  const ignored = columns.filter((column) => column !== target && column.ignored).map(({ header }) => header);
  return [
    fieldset("Labels", note("With no positive label, each label is a class of its own."), roles),
    fieldset(
      "Features",
      note("Untick what would not be known beforehand. Identifiers are left out anyway."),
      features,
      ignored.length > 0 && note(`The profile leaves out: ${ignored.join(", ")}.`),
    ),
  ];
}

/** @param {File} file @param {string[]} recipes */
async function choices(file, recipes) {
  /** @type {TableColumn[]} */
  const columns = await json("table", { body: file });
  const targets = columns.filter((column) => Object.keys(column.labels).length > 1);
  const last = targets.at(-1);
  if (!last) throw new Error("no column can be a target, which needs between 2 and 30 different labels");
  const dependent = element("div", {}, labelsAndFeatures(last, columns));
  const target = select(
    { name: "target" },
    targets.map(({ header }) => header),
    last.header,
    () => dependent.replaceChildren(...labelsAndFeatures(targets[target.selectedIndex], columns)),
  );
  const design = fieldset(
    "Design",
    labelled("Target", target),
    labelled("Recipe", select({ name: "recipe" }, recipes)),
    labelled("Keep together by", select({ name: "group" }, [["", "Nothing"], ...columns.map(({ header }) => header)])),
    labelled("Order of graded labels", element("input", { name: "order", placeholder: "as in D0,D1,D2" })),
  );
  return [design, dependent, actions(element("button", {}, "Start the study"))];
}

/** @param {HTMLFormElement} form @returns {Pairs} */
function query(form) {
  const { order = "", ...design } = Object.fromEntries(entries(form));
  const roles = [...form.querySelectorAll("select")]
    .filter(({ name, value }) => !name && value)
    .map((role) => [role.value, role.dataset.label ?? ""]);
  const dropped = [...form.querySelectorAll("input")].filter(({ type, checked }) => type === "checkbox" && !checked);
  return [
    ...Object.entries(design),
    ...String(order)
      .split(",")
      .map((label) => ["order", label.trim()]),
    ...(!order && roles.some(([role]) => role === "positive") ? roles : []),
    ...dropped.map(({ value }) => ["drop", value]),
  ];
}

/** Shows progress until the study ends. A cancelled one has no status. @param {string} path */
async function follow(path) {
  const bar = element("progress", { max: 1, "aria-label": "Progress of the study" });
  const text = element("span", { role: "status" }, "Starting");
  const cancel = button("Cancel", () => cancel.toggleAttribute("disabled", true));
  byId("study-progress").replaceChildren(bar, actions(cancel, text));
  cancel.focus();
  try {
    while (!cancel.disabled) {
      /** @type {StudyStatus} */
      const status = await json(path);
      if (status.state !== "running") return status;
      bar.value = status.progress;
      text.textContent = status.message;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    await call(path, { method: "DELETE" });
  } finally {
    byId("study-progress").replaceChildren();
  }
}

/** @param {File} file @param {Pairs} query */
async function run(file, query) {
  const { id } = await json("studies", { body: file, query });
  const status = await follow(`studies/${id}`);
  if (!status) return [element("p", { class: "callout info", role: "status" }, "The study was cancelled.")];
  if (status.state === "failed") throw new Error(status.message);
  const downloads = status.files.map((name) => downloadButton(name, name, `studies/${id}/files/${name}`));
  const screen = status.can_screen && button("Screen with this model", () => useModel(id, `Study of ${file.name}`), "");
  return [actions(screen, printButton(), "Download:", downloads), ...(await report(`studies/${id}/files/report.html`))];
}

/** @param {Catalog} catalog */
export function setUpStudy({ recipes }) {
  const [form, region] = [formById("study-form"), byId("study-result")];
  /** @type {File} */
  let file;
  const offerChoices = () => file && show(byId("study-choices"), choices(file, recipes), { focus: false });
  onFile("study-input", (chosen) => {
    file = chosen;
    offerChoices();
  });
  offerProfile("study-input", offerChoices);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    clear(region);
    const running = run(file, query(form));
    form.inert = true;
    await Promise.allSettled([running]);
    form.inert = false;
    show(region, running);
  });
}
