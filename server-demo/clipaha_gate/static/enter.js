// Follows the page's one link. The fragment never reaches a server, so only a script can pass it on.
const link = /** @type {HTMLAnchorElement} */ (document.getElementById("onward"));

// By `load`, the extension has read the report of the login.
addEventListener("load", () => location.replace(link.href + location.hash));
