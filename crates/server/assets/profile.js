// The laboratory's profile: chosen once, and sent with the files of every task. It is kept in memory only.
import { button, byId, element } from "./dom.js";

/** @type {File | undefined} */
let profile;
/** @type {(() => unknown)[]} */
const listeners = [];

export const chosenProfile = () => profile;

/** @param {File | undefined} file */
function choose(file) {
  profile = file;
  for (const listener of listeners) listener();
}

const input = /** @type {HTMLInputElement} */ (byId("profile-input"));
input.addEventListener("change", async () => {
  const [file] = input.files ?? [];
  if (!file) return;
  // A copy outlives the next edit of the file, which can then be chosen again.
  const copy = new File([await file.arrayBuffer()], file.name);
  input.value = "";
  choose(copy);
});

/** Puts the control below a task's input of files. @param {string} id @param {() => unknown} changed */
export function offerProfile(id, changed) {
  const status = element("span", { "aria-live": "polite" });
  const remove = button("Remove the profile", () => choose(undefined));
  const show = () => {
    status.textContent = profile ? `Profile: ${profile.name}` : "It settles your laboratory's names, codes and units.";
    remove.hidden = !profile;
  };
  show();
  listeners.push(show, changed);
  const pick = button("Choose a profile", () => input.click());
  byId(id).parentElement?.after(element("div", { class: "actions profile" }, pick, remove, status));
}
