// The site on Node.
import { toNodeHandler } from "better-auth/node";
import express from "express";
import { createAuth } from "./auth.ts";
import { openDatabase } from "./database.ts";

const auth = await createAuth({ database: openDatabase(".data/auth.sqlite") });

express()
  .all("/api/auth/*path", toNodeHandler(auth))
  .use(express.static("dist"))
  .listen(Number(process.env.PORT ?? 8000), "127.0.0.1", (error) => {
    if (error) throw error;
  });
