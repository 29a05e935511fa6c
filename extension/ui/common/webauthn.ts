// A passkey unlocks the vault through WebAuthn's PRF: for one input, the authenticator gives the
// same 32 secret bytes each time that it has verified the user. No signature is checked, since a
// wrong secret decrypts nothing.
import { bytesToHex, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import browser from "webextension-polyfill";
import { send } from "../../messages/client.ts";
import type { PasskeyPrompt } from "../../messages/index.ts";
import { explain, t } from "./wording.tsx";

const FIREFOX = location.protocol === "moz-extension:";
/** Before this version, Firefox has the PRF but refuses WebAuthn in an extension's pages. */
const FIREFOX_VERSION = 150;

/**
 * Chrome binds the passkey to the extension's id. Firefox insists on a domain, so it gets a
 * reserved one, which no site can ever have.
 */
const RP_ID = FIREFOX ? "clipaha.invalid" : undefined;

/** Ed25519, ES256 and RS256, so that any authenticator fits. The signing key is never used. */
const ALGORITHMS = [-8, -7, -257];

const random = () => Uint8Array.from(randomBytes(32));
const bytes = (hex: string) => Uint8Array.from(hexToBytes(hex));
const hex = (buffer: BufferSource) => bytesToHex(new Uint8Array(buffer as ArrayBuffer));

export async function canUsePasskeys(): Promise<boolean> {
  if (FIREFOX && parseInt((await browser.runtime.getBrowserInfo()).version) < FIREFOX_VERSION) {
    return false;
  }
  if (!("windows" in browser && "getClientCapabilities" in PublicKeyCredential)) return false;
  return (await PublicKeyCredential.getClientCapabilities())["extension:prf"] === true;
}

const prfOf = (credential: Credential | null) =>
  (credential as PublicKeyCredential).getClientExtensionResults().prf;

async function askForSecret({ credentialId, salt }: PasskeyPrompt) {
  const credential = await navigator.credentials.get({
    publicKey: {
      rpId: RP_ID,
      challenge: random(),
      allowCredentials: [{ type: "public-key", id: bytes(credentialId) }],
      userVerification: "required",
      extensions: { prf: { eval: { first: bytes(salt) } } },
    },
  });
  return prfOf(credential)?.results?.first;
}

/** Makes a passkey and gives its secret to the vault. Resolves with a message if that fails. */
export async function addPasskey(): Promise<string | undefined> {
  const salt = random();
  const name = t("passkeyName");
  try {
    const credential = await navigator.credentials.create({
      publicKey: {
        rp: { id: RP_ID, name: t("extensionName") },
        user: { id: random(), name, displayName: name },
        challenge: random(),
        pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: "public-key", alg })),
        authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
        extensions: { prf: { eval: { first: salt } } },
      },
    });
    const { rawId } = credential as PublicKeyCredential;
    const prompt = { credentialId: hex(rawId), salt: bytesToHex(salt) };
    const prf = prfOf(credential);
    // Most security keys give the secret only when they are asked a second time.
    const secret = prf?.enabled && (prf.results?.first ?? (await askForSecret(prompt)));
    if (!secret) return t("passkeyWithoutPrf");
    const outcome = await send({ type: "add-passkey", ...prompt, secret: hex(secret) });
    return outcome.ok ? undefined : explain(outcome.error);
  } catch {
    return t("passkeyNotMade");
  }
}

/** Resolves with what went wrong, if anything. */
export async function unlockWithPasskey(prompt: PasskeyPrompt): Promise<string | undefined> {
  const secret = await askForSecret(prompt).catch(() => undefined);
  if (!secret) return t("passkeyNotUsed");
  const outcome = await send({ type: "unlock-with-passkey", secret: hex(secret) });
  return outcome.ok ? undefined : explain(outcome.error);
}
