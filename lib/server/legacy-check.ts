// Checks a plaintext against a record from before Clipaha, at one cost for every account.

/** Says whether a password, exactly as typed, matches a record from before Clipaha. */
export type LegacyCheck = (record: string, password: string) => boolean | Promise<boolean>;

/** Django and others mark an account that has no password with `!`. */
export function isLegacy(record: string): boolean {
  return !/^(clipaha|!|$)/.test(record);
}

/**
 * Resolves to whether `password` matches a legacy record. Everyone else pays for `decoy`, a typical
 * one, so that a slow answer does not single out the users who have yet to move.
 */
export async function checkPlaintext(
  record: string,
  password: string,
  decoy: string,
  check: LegacyCheck,
): Promise<boolean> {
  const isOwn = isLegacy(record);
  try {
    const verdict: unknown = await check(isOwn ? record : decoy, password);
    // An object such as { valid: false } is truthy, and would let everyone in.
    if (typeof verdict === "boolean") return isOwn && verdict;
    logFault(`returned a value of type ${typeof verdict}, not true or false`);
  } catch (error) {
    // The error is not passed on, since a 500 for some users would show that they exist. Only its
    // name is logged, since its message may quote the password.
    logFault(`threw ${error instanceof Error ? error.name : typeof error}`);
  }
  return false;
}

function logFault(fault: string): void {
  // eslint-disable-next-line no-console -- Users would otherwise be locked out in silence.
  console.error(`Clipaha: the legacy check ${fault}.`);
}
