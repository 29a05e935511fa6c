import * as v from "valibot";
import { OriginSchema } from "../vault/index.ts";
import {
  DocumentToken,
  Index,
  Levels,
  parameters,
  ProofName,
  upToAliases,
  Username,
} from "./values.ts";

export const TargetSchema = v.object({
  tabId: Index,
  frameId: Index,
  document: DocumentToken,
  form: Index,
  origin: OriginSchema,
  ...parameters,
  /** Cheaper hashes that the form wants too, the cheapest first. */
  previousLevels: Levels,
  proof: ProofName,
  /** The other names that the form wants the password hashed under, in canonical form. */
  aliases: v.optional(upToAliases(Username), () => []),
  /** Beside aliases, the fixed username. An entry under one of them is hashed under this one too. */
  fixedName: v.optional(Username),
});
/** The form that the user saw when choosing. A secret goes there or nowhere. */
export type Target = v.InferOutput<typeof TargetSchema>;
