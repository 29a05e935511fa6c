<script setup lang="ts">
import { attach, ClipahaError, credentials, report } from "clipaha";
import { onMounted, ref, useTemplateRef } from "vue";

const WRONG = "The name or password is wrong.";
const UNAVAILABLE = "The site could not check your password. Try again in a moment.";

const form = useTemplateRef("sign-in");
const user = ref("");
const message = ref("");
const isSubmitting = ref(false);

onMounted(() => form.value && attach(form.value));

async function signIn(event: Event) {
  const submitted = event.currentTarget as HTMLFormElement;
  message.value = "";
  isSubmitting.value = true;
  try {
    const response = await fetch("/session", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(await credentials(submitted)),
    });
    if (response.ok || response.status === 401) report(submitted, response.ok);
    if (response.ok) user.value = ((await response.json()) as { username: string }).username;
    else message.value = response.status === 401 ? WRONG : UNAVAILABLE;
  } catch (error) {
    // Clipaha has shown its own failures in the form.
    if (!(error instanceof ClipahaError)) message.value = UNAVAILABLE;
  } finally {
    isSubmitting.value = false;
  }
}
</script>

<template>
  <p v-if="user">
    Signed in as <span id="signed-in">{{ user }}</span>
  </p>
  <form
    v-else
    ref="sign-in"
    data-clipaha="localhost"
    data-clipaha-level="low"
    data-clipaha-format="credential"
    @submit.prevent="signIn"
  >
    <p>
      <label>Username <input name="username" autocomplete="username" required /></label>
    </p>
    <p>
      <label>
        Password
        <input
          type="password"
          autocomplete="current-password"
          data-clipaha-name="password"
          required
        />
      </label>
    </p>
    <button :disabled="isSubmitting">Sign in</button>
    <p role="alert">{{ message }}</p>
  </form>
</template>
