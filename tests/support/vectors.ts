import vectors from "../vectors.json" with { type: "json" };

export { vectors };
