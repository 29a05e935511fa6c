// The entry point of dist/clipaha-compat.js: the four globals of the library that the paper's
// authors published, with its hashes byte for byte.

import { createArgon2 } from "./argon2/index.ts";
import { createHasher } from "./hash.ts";
import type { Level } from "./scheme/index.ts";
import { runScript } from "./script.ts";

runScript((host) => {
  const hasher = createHasher(createArgon2(host));
  const at =
    (level: Level) =>
    (
      id: string,
      username: string,
      password: string,
      onHash: (hash: string) => void,
      onError?: (error: unknown) => void,
    ) => {
      void hasher.hash({ id, username, password, level, text: "exact" }).then(({ hash }) => {
        onHash(hash);
      }, onError);
    };
  Object.assign(self, {
    clipaha_low_hash: at("low"),
    clipaha_med_hash: at("medium"),
    clipaha_high_hash: at("high"),
    clipaha_ultra_hash: at("ultra"),
  });
});
