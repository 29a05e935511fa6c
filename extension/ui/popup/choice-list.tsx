// The lists and questions from which the user chooses, and where the focus goes among them.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Field } from "../common/checked-form.tsx";
import { Button, Glyph, type GlyphName, Hint, type WithChildren } from "../common/elements.tsx";
import { matching } from "../common/search.ts";
import { amount, type MessageKey, t } from "../common/wording.tsx";

/** At most this many accounts are drawn. If there are more, a search field is added. */
const SHOWN = 5;

/** An account, or a password manager's entry. */
export interface Choice {
  key: string;
  name: string;
  detail?: string;
  /** Whether it may have the focus, so that Enter alone chooses it. */
  likely?: boolean;
  choose: () => unknown;
}

interface ChoiceListProps {
  heading: MessageKey;
  glyph: GlyphName;
  choices: Choice[];
}

function moveFocus(from: EventTarget | null, step: number): void {
  const all = [...document.querySelectorAll<HTMLElement>("[type=search], .choice")];
  const next = all.findIndex((each) => each === from) + step;
  all[(next + all.length) % all.length]?.focus();
}

/** The arrow keys move through all the choices in the popup, as Tab does. */
function moveByArrow(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  moveFocus(event.target, step);
}

export function ChoiceList({ heading, glyph, choices }: ChoiceListProps) {
  const id = useId();
  if (choices.length === 0) return null;
  return (
    <section>
      <h3 id={id} class="caption">
        {t(heading)}
      </h3>
      <ul class="choices" aria-labelledby={id} onKeyDown={moveByArrow}>
        {choices.map(({ key, name, detail, likely, choose }) => (
          <li key={key}>
            <Button class="choice" title={name} data-focus={likely ? "" : null} onClick={choose}>
              <span class="avatar">
                <Glyph name={glyph} />
              </span>
              <span class="words">
                <bdi>{name}</bdi>
                {detail && <span class="hint">{detail}</span>}
              </span>
              <Glyph name="arrow" />
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Saved accounts, under a search field if they are many. */
export function AccountList({
  choices,
  searchFirst,
}: {
  choices: Choice[];
  searchFirst?: boolean;
}) {
  const [query, setQuery] = useState("");
  const many = choices.length > SHOWN;
  const found = matching(choices, many ? query : "", ({ name, detail = "" }) => [name, detail]);

  /** Enter chooses the only match. Among several it moves to the first, for the user to confirm. */
  function onSearchKey(event: KeyboardEvent): void {
    moveByArrow(event);
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (found.length === 1) found[0]?.choose();
    else if (found.length > 1) moveFocus(event.target, 1);
  }

  return (
    <>
      {many && (
        <div onKeyDown={onSearchKey}>
          <Field label="searchAccounts" type="search" likely={searchFirst} onText={setQuery} />
        </div>
      )}
      <ChoiceList heading="savedAccounts" glyph="person" choices={found.slice(0, SHOWN)} />
      {many && found.length === 0 && <Hint>{t("noMatch")}</Hint>}
      {found.length > SHOWN && <Hint>{t("shownOf", amount(SHOWN), amount(found.length))}</Hint>}
    </>
  );
}

/** A question whose heading takes the focus, so that a stray Enter does not answer it. */
export function Question({ heading, children }: WithChildren & { heading: ComponentChildren }) {
  return (
    <section class="card stack">
      <h2 tabIndex={-1} data-focus="">
        {heading}
      </h2>
      {children}
    </section>
  );
}

/** Focuses the first likely choice, question or field on show. */
export function focusLikeliest(within: ParentNode = document): void {
  const candidates = within.querySelectorAll<HTMLElement>("[data-focus]");
  [...candidates].find((each) => each.checkVisibility())?.focus();
}
