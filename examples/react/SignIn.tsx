import { attach, ClipahaError, credentials, report } from "clipaha";
import { type SubmitEvent, useCallback, useRef, useState } from "react";
import { useForm } from "react-hook-form";

export function SignIn() {
  const { register, handleSubmit, setError, formState } = useForm<{
    username: string;
    password: string;
  }>();
  const { errors } = formState;
  const [user, setUser] = useState<string>();
  // The extension fills in a hash and leaves the input empty, so the password is then not required.
  const filled = useRef(false);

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
      else setError("root", { message: "The name or password is wrong." });
    } catch (error) {
      // Clipaha has shown its own failures in the form.
      if (!(error instanceof ClipahaError)) setError("root", { message: "The site is not there." });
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
    <form ref={setUp} onSubmit={submit} data-clipaha="localhost" data-clipaha-level="low">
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
            data-clipaha-name="hash"
            {...register("password", {
              validate: (typed) => typed !== "" || filled.current || "Enter your password.",
            })}
          />
        </label>
      </p>
      <button>Sign in</button>
      <p role="alert">{(errors.username ?? errors.password ?? errors.root)?.message}</p>
    </form>
  );
}
