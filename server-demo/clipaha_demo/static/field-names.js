// The page script speaks of a username, where this site's forms ask for an e-mail address.

/** @type {typeof import("../../../lib/index.ts") | undefined} */
const library = Reflect.get(window, "Clipaha");

library?.translate({
  "username-empty": "The e-mail address is empty.",
  "username-invalid": "The e-mail address is too long, or holds a character that is not allowed.",
});
