import { attach, ClipahaError, credentials, report } from "clipaha";
import { type SubmitEvent, useCallback, useRef, useState } from "react";
import { useController, useForm } from "react-hook-form";

const WRONG = "The name or password is wrong.";
const UNAVAILABLE = "The site could not check your password. Try again in a moment.";

export function SignIn() {
  const { register, control, handleSubmit, setError, formState } = useForm({
    defaultValues: { username: "", password: "" },
  });
  const { errors, isSubmitting } = formState;
  const [user, setUser] = useState<string>();
  // The extension fills in a hash and leaves the input empty, so the password is then not required.
  const filled = useRef(false);
  // `register` finds its field by the input's name, and a password input has none.
  const { field: password } = useController({
    control,
    name: "password",
    rules: { validate: (typed) => typed !== "" || filled.current || "Enter your password." },
  });

  const setUp = useCallback((form: HTMLFormElement) => {
    const waive = () => (filled.current = true);
    attach(form);
    form.addEventListener("clipaha:filled", waive);
    return () => form.removeEventListener("clipaha:filled", waive);
  }, []);

  // This posts what `credentials` gives, and never the form's state, which holds the password.
  async function signIn(form: HTMLFormElement) {
    try {
      const response = await fetch("/session", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(await credentials(form)),
      });
      if (response.ok || response.status === 401) report(form, response.ok);
      if (response.ok) setUser(((await response.json()) as { username: string }).username);
      else setError("root", { message: response.status === 401 ? WRONG : UNAVAILABLE });
    } catch (error) {
      // Clipaha has shown its own failures in the form.
      if (!(error instanceof ClipahaError)) setError("root", { message: UNAVAILABLE });
    }
  }

  function submit(event: SubmitEvent<HTMLFormElement>) {
    const form = event.currentTarget;
    void handleSubmit(() => signIn(form))(event);
  }

  if (user) {
    return (
      <p>
        Signed in as <span id="signed-in">{user}</span>.
      </p>
    );
  }
  return (
    <form
      ref={setUp}
      onSubmit={submit}
      data-clipaha="localhost"
      data-clipaha-level="low"
      data-clipaha-format="credential"
    >
      <p>
        <label>
          Username{" "}
          <input
            autoComplete="username"
            {...register("username", { required: "Enter your username." })}
          />
        </label>
      </p>
      <p>
        <label>
          Password{" "}
          <input
            type="password"
            autoComplete="current-password"
            data-clipaha-name="password"
            ref={password.ref}
            value={password.value}
            onChange={password.onChange}
            onBlur={password.onBlur}
          />
        </label>
      </p>
      <button disabled={isSubmitting}>Sign in</button>
      <p role="alert">{(errors.username ?? errors.password ?? errors.root)?.message}</p>
    </form>
  );
}
