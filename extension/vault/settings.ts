import * as v from "valibot";
import { LIMITS } from "./limits.ts";

const upTo = (max: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(max));

export const SettingsSchema = v.object({
  /** Lock after this long without `touch()`. With 0, idle time never locks. */
  autoLockMinutes: upTo(LIMITS.autoLockMinutes),
  /** Lock when the screen does. */
  lockWithScreen: v.boolean(),
  /** Remove cache entries unused for this long. With 0, nothing is cached. */
  cacheDays: upTo(LIMITS.cacheDays),
  /** Submit the form as soon as autofill has filled it. */
  submitAtOnce: v.boolean(),
  /** Show the button in password fields. */
  fieldButton: v.boolean(),
});
export type Settings = v.InferOutput<typeof SettingsSchema>;

export const DEFAULT_SETTINGS: Readonly<Settings> = {
  autoLockMinutes: 15,
  lockWithScreen: true,
  cacheDays: 30,
  submitAtOnce: true,
  fieldButton: true,
};

/** Keeps each stored setting that is valid, so that one from another release spoils no other. */
export function settingsFrom(stored: unknown): Settings {
  const entries = v.is(v.record(v.string(), v.unknown()), stored) ? Object.entries(stored) : [];
  return entries.reduce<Settings>(
    (settings, [name, value]) => {
      const result = v.safeParse(SettingsSchema, { ...settings, [name]: value });
      return result.success ? result.output : settings;
    },
    { ...DEFAULT_SETTINGS },
  );
}
