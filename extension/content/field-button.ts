// The button in the password field. It only opens the popup and shows nothing of the vault, so a
// page gains nothing by covering, moving or imitating it.
import { unclobbered } from "../../lib/form/dom.ts";
import { tell } from "./background-client.ts";

const SIZE = 24;
const SVG = "http://www.w3.org/2000/svg";
const ICON: Record<string, string>[] = [
  { d: "M23.7 9.6a10 10 0 1 0 0 12.8", fill: "none", stroke: "#fff", "stroke-width": "4" },
  { d: "M14.6 16.6a3 3 0 1 1 2.8 0l.8 4.2h-4.4z", fill: "#a8f0e2" },
];

/** Sets styles through the CSSOM, which any CSP allows, and as `!important` to beat the page's. */
function setStyle(element: HTMLElement, properties: Record<string, string>): void {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(name, value, "important");
  }
}

/** Drawn here because a page's CSP may forbid images. */
function createIcon(): SVGElement {
  const page = unclobbered(document);
  const icon = page.createElementNS(SVG, "svg");
  icon.setAttribute("viewBox", "0 0 32 32");
  icon.setAttribute("stroke-linecap", "round");
  for (const attributes of ICON) {
    const path = icon.appendChild(page.createElementNS(SVG, "path"));
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  }
  return icon;
}

function createButton(): HTMLElement {
  const page = unclobbered(document);
  const button = page.createElement("button");
  button.title = button.ariaLabel = chrome.i18n.getMessage("fieldButton");
  // The button stays out of the site's tab order. Keyboard users have the shortcut instead.
  button.tabIndex = -1;
  button.append(createIcon());
  setStyle(button, {
    all: "initial",
    display: "grid",
    width: `${SIZE}px`,
    height: `${SIZE}px`,
    "border-radius": "6px",
    background: "#0b7268",
    cursor: "pointer",
  });
  // Keeps the focus in the field.
  button.addEventListener("mousedown", (event) => event.preventDefault());

  const host = page.createElement("clipaha-button");
  // The top layer is clear of the clipping, stacking and transforms of the form's ancestors.
  host.popover = "manual";
  setStyle(host, { all: "initial", position: "fixed" });
  host.attachShadow({ mode: "closed" }).append(button);
  host.addEventListener("click", (event) => {
    if (event.isTrusted) void tell({ type: "open-popup" });
  });
  return host;
}

/** Puts the button at the end of the text, clear of a "show password" button in the padding. */
function place(host: HTMLElement, input: HTMLInputElement): void {
  const { top, left, right, height } = input.getBoundingClientRect();
  const { direction, paddingInlineEnd } = getComputedStyle(input);
  const inset = Math.max(parseFloat(paddingInlineEnd), 4);
  setStyle(host, {
    display: height > 0 ? "block" : "none",
    top: `${top + (height - SIZE) / 2}px`,
    left: `${direction === "rtl" ? left + inset : right - inset - SIZE}px`,
  });
}

/** Shows the button over `input` until `signal` aborts. */
export function showFieldButton(
  form: HTMLFormElement,
  input: HTMLInputElement,
  signal: AbortSignal,
): void {
  const host = createButton();
  // The button goes inside the form, because everything outside a modal dialog is inert.
  unclobbered(form).append(host);
  host.showPopover();
  const follow = () => place(host, input);
  // The form grows with its progress bar and its messages, which may move the field.
  const sizes = new ResizeObserver(follow);
  sizes.observe(form);
  addEventListener("scroll", follow, { capture: true, passive: true, signal });
  addEventListener("resize", follow, { signal });
  follow();
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    host.remove();
  });
}
