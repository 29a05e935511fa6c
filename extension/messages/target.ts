import * as v from "valibot";
import { OriginSchema } from "../vault/index.ts";
import { DocumentToken, Index, parameters } from "./fields.ts";

export const TargetSchema = v.object({
  tabId: Index,
  frameId: Index,
  document: DocumentToken,
  form: Index,
  origin: OriginSchema,
  ...parameters,
});
/** The form that the user saw when choosing. A secret goes there or nowhere. */
export type Target = v.InferOutput<typeof TargetSchema>;
