import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { SignIn } from "./SignIn.tsx";

createRoot(document.querySelector("main") as HTMLElement).render(
  <StrictMode>
    <SignIn />
  </StrictMode>,
);
