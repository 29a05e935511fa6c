// The sections and rows of the options page.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import type { Outcome } from "../../messages/index.ts";
import { Hint, type WithChildren } from "../common/elements.tsx";
import { type MessageKey, t } from "../common/wording.tsx";
import { useOverlays } from "./overlays.tsx";

/** The key of its title is also its id, to which other pages link. */
export function Section({ title, children }: WithChildren & { title: MessageKey }) {
  return (
    <section id={title} aria-labelledby={`${title}-title`}>
      <h2 id={`${title}-title`} tabIndex={-1}>
        {t(title)}
      </h2>
      <div class="panel">{children}</div>
    </section>
  );
}

interface RowProps extends WithChildren {
  title?: ComponentChildren;
  detail?: ComponentChildren;
}

/** Words on one side, and the children, which are controls, on the other. */
export function Row({ title, detail, children }: RowProps) {
  return (
    <div class="row">
      <div class="words">
        <div>{title}</div>
        {detail && <Hint>{detail}</Hint>}
      </div>
      {children}
    </div>
  );
}

interface SettingProps<Value> {
  label: MessageKey;
  detail: MessageKey;
  stored: Value;
  store: (value: Value) => Promise<Outcome<unknown>>;
}

/** A control shows the user's choice at once, and goes back if it could not be stored. */
function useSetting<Value>({ label, detail, stored, store }: SettingProps<Value>) {
  const id = useId();
  const { announceOutcome } = useOverlays();
  const [shown, setShown] = useState(stored);
  useLayoutEffect(() => setShown(stored), [stored]);
  return {
    shown,
    async change(value: Value): Promise<void> {
      setShown(value);
      if (!announceOutcome(await store(value), "settingSaved")) setShown(stored);
    },
    row: {
      title: <label for={id}>{t(label)}</label>,
      detail: <span id={`${id}-detail`}>{t(detail)}</span>,
    },
    control: { id, "aria-describedby": `${id}-detail` },
  };
}

export function SwitchRow(props: SettingProps<boolean>) {
  const setting = useSetting(props);
  return (
    <Row {...setting.row}>
      <input
        {...setting.control}
        type="checkbox"
        role="switch"
        checked={setting.shown}
        onChange={({ currentTarget }) => void setting.change(currentTarget.checked)}
      />
    </Row>
  );
}

interface MenuRowProps extends SettingProps<number> {
  values: number[];
  word: (value: number) => string;
}

export function MenuRow(props: MenuRowProps) {
  const setting = useSetting(props);
  return (
    <Row {...setting.row}>
      <select
        {...setting.control}
        value={setting.shown}
        onChange={({ currentTarget }) => void setting.change(Number(currentTarget.value))}
      >
        {[...new Set([...props.values, props.stored])].map((value) => (
          <option value={value}>{props.word(value)}</option>
        ))}
      </select>
    </Row>
  );
}
