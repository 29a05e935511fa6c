// For each claim of docs/security.md, the code that upholds it and a test that fails without it.
// `remove` maps the guard's source text to what is left of it once the guard is taken out. `test` is
// a file and a pytest name, or a Jest title in which ` … ` stands for the titles around or between.

const DECISION = "extension/decision.ts";
const SIGN_INS = "extension/background/logins/sign-ins.ts";
const LOGINS = "extension/background/logins";
const CACHE = "extension/background/hashing/padded-cache.ts";
const HOST_RULES = "native-host/clipaha_host/rules.py";
const DEVICE_GUARDS = "server-demo/esp8266/clipaha_device/guards.py";

const inExtension = (name) => `tests/extension/${name}.test.js`;

export const GUARDS = [
  {
    claim: "S1",
    file: "lib/scheme/input.ts",
    remove: { "...delimited(id), ...delimited(username)": "...utf8(id), ...utf8(username)" },
    test: ["tests/lib/scheme.test.js", "salt of $username at $id, $text"],
  },
  {
    claim: "S2",
    file: "server-demo/clipaha_demo/authentication.py",
    remove: {
      "    record = password.verify(":
        "    if user is users.NOBODY:\n        raise Refused\n    record = password.verify(",
    },
    test: [
      "tests/server/test_login.py",
      "test_known_and_unknown_names_get_the_same_answer_from_the_same_sql",
    ],
  },
  {
    claim: "S3",
    file: "server-demo/clipaha/_internal/server/records.py",
    remove: {
      "        return matches\n": "        return matches or bytes.fromhex(hash) == expected\n",
    },
    test: ["tests/server/test_site.py", "test_the_table"],
  },
  {
    claim: "S4",
    file: "lib/scheme/input.ts",
    remove: { "...LEVELS[level],": "...LEVELS[level], passes: 1, memoryKiB: 2048," },
    test: ["tests/lib/hash.test.js", "the kernel gives vector … low"],
  },
  {
    claim: "S5",
    file: "lib/argon2/kernel.ts",
    remove: { "eraseSeeds(bytes, plan, helpers.length + 1);": "" },
    test: [
      "tests/lib/argon2-memory.test.js",
      "a %s job leaves no seed, and tidying leaves nothing",
    ],
  },
  {
    claim: "S5",
    file: "lib/argon2/kernel-memory.ts",
    remove: { "piece.fill(0)": "piece" },
    test: [
      "tests/lib/argon2-memory.test.js",
      "a %s job leaves no seed, and tidying leaves nothing",
    ],
  },

  {
    claim: "F1",
    file: "lib/form/form-data.ts",
    remove: {
      "parts.forEach(withholdName);": "",
      'for (const part of parts) data.delete(nameOf({ parts: [part] }) ?? "");': "",
    },
    test: [
      "tests/browser/form-markup.test.js",
      "script … sends the hash and the canonical username, and never the password",
    ],
  },
  {
    claim: "F2",
    file: "lib/form/post-only.ts",
    remove: { "if (event.defaultPrevented) return;": "return;" },
    test: ["tests/browser/form-markup.test.js", "script … refuses a native GET with %s"],
  },
  {
    claim: "F3",
    file: "lib/form/markup.ts",
    remove: { "isSecureContext && !proof": "!proof" },
    test: ["tests/browser/form-markup.test.js", "script … sends the plaintext %s"],
  },
  {
    claim: "F4",
    file: "lib/form/form-data.ts",
    remove: { "observer.observe(node, changes);": ";" },
    test: ["tests/browser/form-libraries.test.js", "script … gives a timer no password after %s"],
  },
  {
    claim: "F5",
    file: "lib/form/prepare.ts",
    remove: { "if (markup.rules && newPassword) {": "if (false) {" },
    test: [
      "tests/browser/form-credential.test.js",
      "script … judges a new password on plain HTTP and under novalidate, and sends nothing",
    ],
  },
  {
    claim: "F6",
    file: "lib/form/prepare.ts",
    remove: { " && (isNew || !plan.hasMoved)": "" },
    test: [
      "tests/browser/form-credential.test.js",
      "script … sends what moves a user only until the site accepts, and again after a failure",
    ],
  },

  {
    claim: "E1",
    file: DECISION,
    remove: { "webOrigin(sender.origin)": "webOrigin(sender.url)" },
    test: [inExtension("decision"), "%j speaks for the origin %s"],
  },
  {
    claim: "E2",
    file: "extension/background/background.ts",
    remove: { "isOwnPage(sender, extensionOrigin)": "true" },
    test: [inExtension("messages-fuzz"), "a content script cannot call %s"],
  },
  {
    claim: "E3",
    file: DECISION,
    remove: { "account.origin === target.origin && ": "" },
    test: [inExtension("decision"), "the release cases"],
  },
  {
    claim: "E4",
    file: DECISION,
    remove: { "!domain || !hostname.endsWith(`.${host}`)": "false" },
    test: [inExtension("decision"), "%s with the id %j: %s"],
  },
  {
    claim: "E4",
    file: DECISION,
    remove: { 'if (access.kind === "pairing") return refuse("pairing-needed");': "" },
    test: [inExtension("sign-in"), "waits for pairing, which then lasts"],
  },
  {
    claim: "E5",
    file: DECISION,
    remove: { "isDowngrade(origin, id, knownAt, known.origins ?? [])": "false" },
    test: [inExtension("holes"), "a host known over HTTPS is refused on HTTP as %s"],
  },
  {
    claim: "E5",
    file: DECISION,
    remove: { "isPlain || ": "" },
    test: [inExtension("holes"), "lets no guard lapse at %s with %j: %j"],
  },
  {
    claim: "E6",
    file: DECISION,
    remove: { "asksLower || ": "" },
    test: [inExtension("holes"), "lets no guard lapse at %s with %j: %j"],
  },
  {
    claim: "E6",
    file: DECISION,
    remove: { ".filter(isNeeded)": "" },
    test: [inExtension("holes"), "is kept from a $type if an account tells of the accepted one"],
  },
  {
    claim: "E6",
    file: DECISION,
    remove: { " || mayBeLowered": "" },
    test: [inExtension("holes"), "lets no guard lapse at %s with %j: %j"],
  },
  {
    claim: "E7",
    file: SIGN_INS,
    remove: { "permit = await permits.issue({ ...request, username: hashes.username });": "" },
    test: [
      inExtension("sign-in"),
      "releases nothing if the page changes while the hash is computed",
    ],
  },
  {
    claim: "E7",
    file: DECISION,
    remove: { 'if (!same) return "changed";': "" },
    test: [inExtension("sign-in"), "does not follow the frame to %s"],
  },
  {
    claim: "E8",
    file: DECISION,
    remove: { 'form.sameOriginAction ? null : "cross-origin-action"': "null" },
    test: [inExtension("sign-in"), "refuses a form that has become %j"],
  },
  {
    claim: "E8",
    file: DECISION,
    remove: { "url.origin === origin": "true" },
    test: [inExtension("content-release"), "an action %s stays within %s: %s"],
  },
  {
    claim: "E9",
    file: DECISION,
    remove: { "return !framed && ": "return " },
    test: [
      inExtension("sign-in"),
      "the shortcut on a form with %j fills %d times, or else opens the popup",
    ],
  },
  {
    claim: "E9",
    file: "extension/ui/popup/input-guard.ts",
    remove: { "if (!guarded) return repeat": "return repeat" },
    test: [inExtension("ui-rules"), "the popup's guard on %j: %s at first, %s later"],
  },
  {
    claim: "E10",
    file: "extension/background/logins/form-registry.ts",
    remove: { "? this.#takeBackFills()": "? undefined" },
    test: [inExtension("holes"), "a lock takes back a hash that waits in a form"],
  },
  {
    claim: "E10",
    file: SIGN_INS,
    remove: {
      "attempt.controller.abort();\n      needs": "void 0;\n      needs",
      "wasUsable && !isUsable(await vault.status())": "false",
    },
    test: [inExtension("holes"), "releases nothing once %s"],
  },
  {
    claim: "E11",
    file: DECISION,
    remove: { 'if (newPassword === "unkept") return refuse("unkept-password");': "" },
    test: [inExtension("new-password"), "a form with %j is refused a new password"],
  },
  {
    claim: "E11",
    file: `${LOGINS}/new-password-state.ts`,
    remove: { "password.tries === 0 && !tries.some(mayBeUsed)": "true" },
    test: [inExtension("new-password"), "outlasts the rejection of %s, until the user deletes it"],
  },
  {
    claim: "E12",
    file: DECISION,
    remove: { " && target.aliases.length === 0": "" },
    test: [
      inExtension("names"),
      "obtains nothing from the shortcut, since the user would not see it",
    ],
  },
  {
    claim: "E12",
    file: DECISION,
    remove: { "JSON.stringify(value) ===": 'key === "aliases" || JSON.stringify(value) ===' },
    test: [inExtension("names"), "obtains nothing if the user saw %j, and the form now has %j"],
  },
  {
    claim: "E13",
    file: "extension/background/handlers/page-ports.ts",
    remove: { " || !this.#hasRoom(frame)": "" },
    test: [inExtension("padded-cache"), "are bounded in each tab and in all"],
  },
  {
    claim: "E14",
    file: "extension/ui/popup/pattern.ts",
    remove: { "[250, 2750]": "Array(3000).fill(1)" },
    test: [inExtension("ui-rules"), "a pattern that runs for %i ms gives %s at %i ms"],
  },

  {
    claim: "C1",
    file: "extension/vault/cache.ts",
    remove: { "digestOf(origin, topLevelSite, container)": "digestOf()" },
    test: [inExtension("padded-cache"), "another %s is a miss"],
  },
  {
    claim: "C2",
    file: CACHE,
    remove: { "await this.#timings.ofHit(input.level, entry.milliseconds)": "0" },
    test: [
      inExtension("padded-cache"),
      "sends the same events at the same times as a miss, and so does the next request",
    ],
  },
  {
    claim: "C2",
    file: CACHE,
    remove: {
      "new Promise<void>((go) => clock.after(hit.milliseconds, go)), signal":
        "Promise.resolve(), signal",
    },
    test: [inExtension("padded-cache"), "and a miss that are cancelled %s leave the same traces"],
  },
  {
    claim: "C2",
    file: "extension/background/hashing/warm-memory.ts",
    remove: { "this.#mayHit > 0 || ": "" },
    test: [
      inExtension("padded-cache"),
      "is the same around a hit and a miss that %s: there is none",
    ],
  },
  {
    claim: "C3",
    file: "extension/background/hashing/miss-budget.ts",
    remove: { "if (spent) return null;": "" },
    test: [
      inExtension("padded-cache"),
      "ten misses bypass the cache for that origin and username, for an hour",
    ],
  },
  {
    claim: "C3",
    file: CACHE,
    remove: {
      "this.#enqueue(tabId, input, null, control)": "this.#enqueue(tabId, input, scope, control)",
    },
    test: [inExtension("padded-cache"), "is always computed, and spends none of the budget"],
  },
  {
    claim: "C4",
    file: "extension/background/hashing/candidates.ts",
    remove: { "accepted && submittedBy": "submittedBy" },
    test: [inExtension("padded-cache"), "no password that was %s"],
  },
  {
    claim: "C5",
    file: "extension/background/hashing/verifier.ts",
    remove: { "1 / 8": "1 / 64" },
    test: [inExtension("padded-cache"), "Argon2id at an eighth of the work of %s, and no more"],
  },

  {
    claim: "V1",
    file: "extension/vault/storage.ts",
    remove: { ": session.write({ contents: text })": ": disk.write({ contents: text })" },
    test: [inExtension("vault-locking"), "nothing reaches the disk, and all ends with the browser"],
  },
  {
    claim: "V2",
    file: "extension/vault/cipher.ts",
    remove: { ", additionalData: headerBytes(header).slice()": "" },
    test: [inExtension("vault-export"), "cannot pass for a vault, as the header is authenticated"],
  },
  {
    claim: "V2",
    file: "extension/vault/envelope.ts",
    remove: { "between(LEVELS.high.passes, LEVELS.low.passes)": "v.number()" },
    test: [inExtension("vault-export"), "%s: %s, before Argon2 runs"],
  },
  {
    claim: "V3",
    file: "extension/vault/cipher.ts",
    remove: { "const bytes = randomBytes(KEY_BYTES);": "const bytes = new Uint8Array(KEY_BYTES);" },
    test: [
      inExtension("vault-locking"),
      "a change takes a fresh key, so the old one opens nothing saved later",
    ],
  },
  {
    claim: "V4",
    file: "extension/background/handlers/ui-requests.ts",
    remove: { "if (!UNPROMPTED.includes(request.type)) ": "" },
    test: [inExtension("logins"), "is not put off by anything that a page can cause"],
  },
  {
    claim: "V5",
    file: `${LOGINS}/questions.ts`,
    remove: { "await this.#find(tab, key);": "await this.shown(tab);\n    key = login!.key;" },
    test: [inExtension("logins"), "cannot be swapped for another login before the user answers"],
  },
  {
    claim: "V5",
    file: "extension/vault/accounts.ts",
    remove: { "replaceable.has(key)": "true" },
    test: [inExtension("vault-export"), "replaces only the accounts that the user was asked about"],
  },
  {
    claim: "V6",
    file: `${LOGINS}/reports.ts`,
    remove: { "known ?? submission.private": "known" },
    test: [inExtension("sign-in"), "stores nothing in a private window"],
  },
  {
    claim: "V6",
    file: `${LOGINS}/sent-sign-ins.ts`,
    remove: { 'from.source === "typed" || from.source === "private"': "true" },
    test: [inExtension("sign-in"), "has none of its secrets saved in the vault"],
  },
  {
    claim: "V7",
    file: "extension/vault/storage.ts",
    remove: {
      "parseEnvelope(stored, FORMAT)": "parseEnvelope(stored, FORMAT).catch(() => undefined)",
    },
    test: [inExtension("vault-failures"), "%s is %s, and only a reset writes over it"],
  },
  {
    claim: "V8",
    file: `${LOGINS}/new-passwords.ts`,
    remove: { "vault.addPending(place.account, at)": "vault.saveAccount(place.account)" },
    test: [inExtension("logins"), "is saved beside the account, and not in its place"],
  },
  {
    claim: "V9",
    file: `${LOGINS}/new-password-state.ts`,
    remove: { 'if (place.kind === "memory") return { ...password, place: NOWHERE };': "" },
    test: [inExtension("logins"), "ends with its hash at a %s, after a submission with %j"],
  },

  {
    claim: "H1",
    file: HOST_RULES,
    remove: { "if not confirmed and (reason": "if False and (reason" },
    test: ["tests/host/test_host_record.py", "test_the_table_of_who_gets_a_secret"],
  },
  {
    claim: "H2",
    file: HOST_RULES,
    remove: { " or _domain(known) == _domain(use.origin)": "" },
    test: ["tests/host/test_host_record.py", "test_the_table_of_who_gets_a_secret"],
  },
  {
    claim: "H2",
    file: HOST_RULES,
    remove: { "lowest = record.level": "pass" },
    test: ["tests/host/test_host_record.py", "test_the_table_of_who_gets_a_secret"],
  },
  {
    claim: "H3",
    file: "native-host/clipaha_host/record.py",
    remove: { "password.encode()": 'b""' },
    test: ["tests/host/test_host_record.py", "test_opens_only_under_the_same_password"],
  },
  {
    claim: "H4",
    file: "extension/host/client.ts",
    remove: { "!this.#port || !UNPROMPTED.includes(action)": "true" },
    test: [inExtension("holes"), "listings do not keep the host, and with it Bitwarden, open"],
  },
  {
    claim: "H5",
    file: "native-host/clipaha_host/secret_actions.py",
    remove: {
      'if manager.open(request["origin"], key).marks.get(key):':
        'if key in manager.open(request["origin"], key).marks:',
    },
    test: [
      "tests/host/test_host_new_password.py",
      "test_a_rejection_deletes_only_what_is_still_pending",
    ],
  },
  {
    claim: "H6",
    file: "native-host/clipaha_host/account.py",
    remove: { "other_secrets.check_password(login.password)": "pass" },
    test: [
      "tests/host/test_host_pass_changes.py",
      "test_a_secret_of_another_kind_is_never_written_over",
    ],
  },

  {
    claim: "P1",
    file: DEVICE_GUARDS,
    remove: { "spent[lowest] = number": "pass" },
    test: ["tests/device/test_device_guards.py", "test_a_nonce_is_spent_by_a_wrong_proof_too"],
  },
  {
    claim: "P1",
    file: DEVICE_GUARDS,
    remove: { "stamp + peer": "stamp", "nonce[:8] + peer": "nonce[:8]" },
    test: [
      "tests/device/test_device_guards.py",
      "test_a_listener_who_delivers_a_proof_first_gains_nothing",
    ],
  },
  {
    claim: "P2",
    file: "server-demo/clipaha_demo/storage/exchanges.py",
    remove: {
      "statement = delete(exchanges)":
        "statement = exchanges.update().values(expires=exchanges.c.expires)",
    },
    test: ["tests/server/test_spake2plus_site.py", "test_an_exchange_allows_one_guess"],
  },
  {
    claim: "P2",
    file: "server-demo/clipaha/_internal/spake2plus/verifier.py",
    remove: { "if _encode(point) != data:": "if False:" },
    test: [
      "tests/server/test_spake2plus_verifier.py",
      "test_a_bad_point_is_refused_as_a_share_and_in_a_record",
    ],
  },
  {
    claim: "P3",
    file: "lib/proof/spake2plus.ts",
    remove: { " && !input.next": "" },
    test: ["tests/lib/spake2plus-proof.test.js", "a new record is not released when the server %s"],
  },

  {
    claim: "D1",
    file: "server-demo/clipaha_demo/authentication.py",
    remove: { "        site.throttle.count(attempt)": "        pass" },
    test: [
      "tests/server/test_throttle.py",
      "test_guesses_are_throttled_alike_for_known_and_unknown_names",
    ],
  },
  {
    claim: "D1",
    file: DEVICE_GUARDS,
    remove: { 'raise Refusal(429, "throttle")': "return" },
    test: [
      "tests/device/test_device_guards.py",
      "test_changing_name_or_address_does_not_escape_the_throttle",
    ],
  },
  {
    claim: "D2",
    file: "server-demo/clipaha_demo/csrf.py",
    remove: { "app.before_request(_check)": "pass" },
    test: ["tests/server/test_login.py", "test_every_post_but_the_apis_needs_a_csrf_token"],
  },
  {
    claim: "D2",
    file: DEVICE_GUARDS,
    remove: { 'raise Refusal(403, "host")': "pass" },
    test: ["tests/device/test_device_guards.py", "test_only_its_own_names_are_accepted_as_host"],
  },
  {
    claim: "D3",
    file: "server-demo/clipaha_demo/authentication.py",
    remove: { "return users.advance_totp(db, user, code.totp_step)": "return True" },
    test: ["tests/server/test_totp.py", "test_a_code_is_needed_and_works_once"],
  },
  {
    claim: "D4",
    file: "server-demo/clipaha_demo/navigation.py",
    remove: { 'routes = current_app.url_map.bind("")': "return path" },
    test: [
      "tests/server/test_browser_habits.py",
      "test_next_leads_nowhere_but_to_a_page_of_the_site",
    ],
  },
  {
    claim: "D5",
    file: "server-demo/clipaha_demo/storage/sealing.py",
    remove: { "sealed = seal_totp(key, id, secret)": "sealed = secret" },
    test: ["tests/server/test_site_key.py", "test_the_migration_leaves_no_key_in_the_files"],
  },
  {
    claim: "D6",
    file: "server-demo/clipaha_demo/views/machines.py",
    remove: { "reauthenticate(form.hash).transaction()": "site.db.begin()" },
    test: [
      "tests/server/test_machines.py",
      "test_a_stolen_session_makes_no_token_without_the_password",
    ],
  },
  {
    claim: "D7",
    file: "server-demo/clipaha_demo/authentication.py",
    remove: { "if mark := known_browsers.mark_for(name):": "if mark := None:" },
    test: [
      "tests/server/test_throttle.py",
      "test_strangers_cannot_lock_out_a_browser_that_has_signed_in_before",
    ],
  },
  {
    claim: "D8",
    file: "server-demo/clipaha_demo/views/login.py",
    remove: { "if code is None and login.user.totp_secret is not None:": "if False:" },
    test: [
      "tests/server/test_totp.py",
      "test_a_new_browser_is_asked_for_the_code_and_never_told_that_its_password_failed",
    ],
  },
  {
    claim: "D9",
    file: "server-demo/clipaha_demo/known_browsers.py",
    remove: { " if mark.endswith(_stamp(user)) else None": "" },
    test: ["tests/server/test_throttle.py", "test_a_reset_leaves_only_its_own_browser_known"],
  },
  {
    claim: "D10",
    file: "server-demo/clipaha_demo/authentication.py",
    remove: { "    _limit_codes(waiting.user, verdict)\n": "" },
    test: [
      "tests/server/test_throttle.py",
      "test_the_password_buys_twenty_guesses_a_day_at_the_code_and_a_reset_no_more",
    ],
  },

  {
    claim: "J1",
    file: "server-demo/clipaha/django/allauth/adapter.py",
    remove: { "note_forms(visit, response)": "pass" },
    test: [
      "tests/server/test_django_allauth.py",
      "test_a_form_that_is_fetched_by_ajax_opts_in_and_is_reported",
    ],
  },
  {
    claim: "J2",
    file: "server-demo/clipaha/django/pages.py",
    remove: { 'encoding == "gzip"': "False" },
    test: ["tests/server/test_django_pages.py", "test_a_page_that_its_view_has_compressed_opts_in"],
  },

  {
    claim: "B1",
    file: "lib/better-auth/hasher.ts",
    remove: {
      "if (!site.legacy) throw refusal(PLAIN_TEXT);": "",
      "if (posted && !this.site.legacy) throw refusal(PLAIN_TEXT);": "",
    },
    test: [
      "tests/lib/better-auth.test.js",
      "what the server cannot take is refused with its cause, and stores nothing",
    ],
  },
  {
    claim: "B2",
    file: "lib/better-auth/hasher.ts",
    remove: { "await this.#own.hash(DECOY);": ";" },
    test: [
      "tests/lib/better-auth-moving.test.js",
      "every failed login gets one answer, and costs one run of the old hasher",
    ],
  },
  {
    claim: "B2",
    file: "lib/better-auth/hasher.ts",
    remove: { "if (left > 0)": "if (false)" },
    test: [
      "tests/lib/better-auth.test.js",
      "a failed login is held for the same time, whether or not the account exists",
    ],
  },
  {
    claim: "B3",
    file: "lib/better-auth/accounts.ts",
    remove: { '{ field: "password", value: from },': "" },
    test: [
      "tests/lib/better-auth-moving.test.js",
      "a move does not undo a reset that lands meanwhile",
    ],
  },

  {
    claim: "G1",
    file: "server-demo/clipaha_gate/passes.py",
    remove: { ", passes.c.origin == str(origin))": ",)" },
    test: ["tests/server/test_gate.py", "test_a_pass_opens_its_own_origin_only"],
  },
  {
    claim: "G2",
    file: "server-demo/clipaha_gate/verify.py",
    remove: { "if errand.browser != digest(secret):": "if False:" },
    test: [
      "tests/server/test_gate.py",
      "test_a_code_works_for_one_origin_one_browser_and_one_minute",
    ],
  },
  {
    claim: "G3",
    file: "server-demo/clipaha_gate/verify.py",
    remove: { "if not self._protection.admits(origin, username):": "if False:" },
    test: [
      "tests/server/test_gate.py",
      "test_an_origin_admits_only_its_names_and_decides_at_each_request",
    ],
  },
  {
    claim: "G4",
    file: "server-demo/clipaha_gate/verify.py",
    remove: { " or origin not in self._protection.origins": "" },
    test: ["tests/server/test_gate.py", "test_an_origin_that_is_not_protected_is_refused"],
  },
];
