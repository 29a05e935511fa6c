// The links from the browser to each password manager, as `clipaha-host doctor` checks them.
import { useLayoutEffect, useState } from "preact/hooks";
import browser from "webextension-polyfill";
import type { HostStatus, ManagerStatus } from "../../host/index.ts";
import { send } from "../../messages/client.ts";
import type { Outcome } from "../../messages/index.ts";
import { Actions, Alert, Button, Glyph, Hint } from "../common/elements.tsx";
import { isClosed, MANAGER_NAMES } from "../common/manager-status.ts";
import { explain, t } from "../common/wording.tsx";
import { Row, Section, SwitchRow } from "./options-layout.tsx";
import { useOverlays } from "./overlays.tsx";

/**
 * Mozilla counts what goes to a native host as transmitted data, so Firefox asks about that too.
 * Chrome's manifest declares no such data, and Chrome would refuse the key.
 */
const SHARED_DATA =
  browser.runtime.getManifest().browser_specific_settings?.gecko?.data_collection_permissions;

const PERMISSIONS: browser.Permissions.Permissions = {
  permissions: ["nativeMessaging"],
  ...(SHARED_DATA && { data_collection: SHARED_DATA.optional }),
};

/**
 * Chrome gives a new permission's API to a service worker only at its next start, and stops one
 * after 30 quiet seconds. Reloading the extension would be quicker, but would end a session vault.
 */
const WORKER_REST_MS = 35_000;

const MARKS = {
  ready: "check",
  closed: "lock",
  broken: "warning",
  absent: "cross",
  off: "cross",
} as const;

function linkState(problem: ManagerStatus["problem"]): keyof typeof MARKS {
  if (!problem) return "ready";
  if (problem.code === "not-installed") return "absent";
  if (problem.code === "turned-off") return "off";
  return isClosed({ problem }) ? "closed" : "broken";
}

function LinkRow({ name, problem }: Pick<ManagerStatus, "problem"> & { name: string }) {
  const state = linkState(problem);
  return (
    <Row title={name} detail={problem?.message}>
      <span class={`state ${state}`}>
        <Glyph name={MARKS[state]} />
        {t(`link_${state}`)}
      </span>
    </Row>
  );
}

function LinkRows({ status }: { status: HostStatus }) {
  if (!status.connected) return <LinkRow name={t("host")} problem={status.problem} />;
  return (
    <>
      <LinkRow name={t("hostVersion", status.version)} problem={null} />
      {status.managers.map(({ manager, problem }) => (
        <LinkRow name={MANAGER_NAMES[manager]} problem={problem} />
      ))}
      <SwitchRow
        label="writeBack"
        detail="writeBackHint"
        stored={status.writeBack}
        store={(enabled) => send({ type: "set-write-back", enabled })}
      />
    </>
  );
}

function ManagerRows() {
  const { announce } = useOverlays();
  const [found, setFound] = useState<"off" | "checking" | Outcome<HostStatus | null>>("checking");

  async function check(restart?: boolean): Promise<void> {
    const allowed = await browser.permissions.contains(PERMISSIONS);
    setFound(allowed ? "checking" : "off");
    if (allowed) setFound(await send({ type: "host-status", restart }));
  }

  async function allow(): Promise<void> {
    // A browser asks only if this is the first thing that the click does.
    if (await browser.permissions.request(PERMISSIONS)) await check();
    else announce(t("permissionDenied"));
  }

  async function disallow(): Promise<void> {
    await browser.permissions.remove(PERMISSIONS);
    await check();
  }

  useLayoutEffect(() => {
    // The user mends a fault in another window, and the host does not say when. So check on return.
    function checkOnReturn(): void {
      if (!document.hidden && document.querySelector(".broken, .closed")) void check();
    }
    document.addEventListener("visibilitychange", checkOnReturn);
    void check();
    return () => document.removeEventListener("visibilitychange", checkOnReturn);
  }, []);

  useLayoutEffect(() => {
    const starting = typeof found === "object" && found.ok && !found.value;
    const timer = starting ? setTimeout(() => void check(), WORKER_REST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [found]);

  if (found === "checking") return <Hint>{t("checking")}</Hint>;
  if (found === "off") {
    return (
      <Row title={t("managersOff")} detail={t("managersOffHint")}>
        <Button onClick={allow}>{t("allowManagers")}</Button>
      </Row>
    );
  }
  const turnOff = (
    <Button class="quiet" onClick={disallow}>
      {t("disallowManagers")}
    </Button>
  );
  if (found.ok && !found.value) {
    return (
      <Row title={t("managersStarting")} detail={t("managersStartingHint")}>
        {turnOff}
      </Row>
    );
  }
  return (
    <>
      {found.ok ? (
        found.value && <LinkRows status={found.value} />
      ) : (
        <Alert message={explain(found.error)} />
      )}
      <Actions>
        <Button onClick={() => check(true)}>{t("checkAgain")}</Button>
        {turnOff}
      </Actions>
    </>
  );
}

export function ManagersSection() {
  return (
    <Section title="managers">
      <ManagerRows />
    </Section>
  );
}
