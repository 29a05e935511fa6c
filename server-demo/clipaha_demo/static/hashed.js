// Says which engine hashed, with how many threads, in how long. The form leaves its page as soon
// as it has the hash, so the sentence is also kept for the page that follows.
const KEY = "clipaha-hashed";
/** @type {Record<string, string>} */
const ENGINES = {
  simd: "the SIMD kernel",
  "argon2-browser": "argon2-browser",
  noble: "@noble/hashes",
  extension: "the extension",
};

const line = /** @type {HTMLElement} */ (document.getElementById("hashed"));

document.addEventListener(
  "clipaha:hashed",
  (event) => {
    const { engine, threads, milliseconds } = JSON.parse(/** @type {CustomEvent} */ (event).detail);
    const on = threads ? ` on ${threads} ${threads === 1 ? "thread" : "threads"}` : "";
    // The extension may have hashed before the form was sent, or long ago.
    const verb = engine === "extension" ? "Supplied" : "Hashed";
    line.textContent = `${verb} by ${ENGINES[engine]}${on} in ${(milliseconds / 1000).toFixed(2)} s.`;
    sessionStorage.setItem(KEY, line.textContent);
  },
  { capture: true },
);

line.textContent = sessionStorage.getItem(KEY);
sessionStorage.removeItem(KEY);
