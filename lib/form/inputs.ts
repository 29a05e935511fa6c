import { unclobbered } from "./dom.ts";

export function autocompletes(input: Element, token: string): boolean {
  return input.matches(`[autocomplete~=${token} i]`);
}

export function inputs(form: HTMLFormElement): HTMLInputElement[] {
  return [...unclobbered(form).elements].filter((element) => element instanceof HTMLInputElement);
}

export function usernameInput(form: HTMLFormElement): HTMLInputElement | undefined {
  return inputs(form).find((input) => autocompletes(input, "username"));
}

/** Every input that may hold a password, even while a "show password" button has changed its type. */
export function passwordInputs(form: HTMLFormElement): HTMLInputElement[] {
  return inputs(form).filter(
    (input) =>
      input.matches("[data-clipaha-name],[data-clipaha-plaintext]") ||
      autocompletes(input, "current-password") ||
      autocompletes(input, "new-password") ||
      (input.type === "password" && !autocompletes(input, "one-time-code")),
  );
}

export function removePasswords(form: HTMLFormElement, data: FormData): void {
  for (const { name } of passwordInputs(form)) data.delete(name);
}

/** The inputs that a hash depends on. */
export function credentialInputs(form: HTMLFormElement): (HTMLInputElement | undefined)[] {
  return [usernameInput(form), ...passwordInputs(form)];
}

/** Returns a test of whether the hash's inputs are as they are now. Scripts change them unannounced. */
export function freshness(form: HTMLFormElement): () => boolean {
  const watched = credentialInputs(form);
  const { dataset } = unclobbered(form);
  const read = () =>
    JSON.stringify([
      [dataset.clipaha, dataset.clipahaLevel, dataset.clipahaText],
      watched.map((input) => input?.value),
    ]);
  const before = read();
  return () => read() === before;
}
