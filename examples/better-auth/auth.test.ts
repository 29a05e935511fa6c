// The application's own tests, which know nothing of how passwords are hashed.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { createAuth } from "./auth.ts";
import { openDatabase } from "./database.ts";

const database = openDatabase(":memory:");
const { api } = await createAuth({ database, secret: randomUUID() });
const ann = { email: "ann@example.com", username: "ann", name: "Ann", password: "password1" };

await test("a user signs up, and signs in by address or by username", async () => {
  await api.signUpEmail({ body: ann });
  assert.equal((await api.signInEmail({ body: ann })).user.name, "Ann");
  assert.equal((await api.signInUsername({ body: ann })).user.name, "Ann");
});

await test("a wrong password and a short one are refused", async () => {
  await assert.rejects(api.signInEmail({ body: { ...ann, password: "password2" } }), {
    message: "Invalid email or password",
  });
  const bob = { email: "bob@example.com", name: "Bob", password: "short" };
  await assert.rejects(api.signUpEmail({ body: bob }), { message: "Password too short" });
});

await test("a user changes her password and her username", async () => {
  const session = await api.signInEmail({ body: ann, returnHeaders: true });
  const headers = { cookie: session.headers.getSetCookie().join("; ") };
  const change = { currentPassword: ann.password, newPassword: "password2" };
  await api.changePassword({ body: change, headers });
  await api.updateUser({ body: { username: "anna" }, headers });
  await api.signInUsername({ body: { username: "anna", password: "password2" } });
  await assert.rejects(api.signInEmail({ body: ann }));
});
