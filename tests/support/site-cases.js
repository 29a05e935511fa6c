// Answers one case of tests/site-cases.json with the built `clipaha/server`. It uses web standards
// alone, because it is also the worker that answers them on workerd.
import { ClipahaError, Site } from "../../dist/lib/server/index.js";
import { standIn } from "../../dist/lib/server/testing.js";

const SECTIONS = {
  options: () => null,
  attributes: (site) => site.attributes(),
  input_attributes: (site, { name, new: isNew }) => site.inputAttributes(name, { new: isNew }),
  username: (site, { typed }) => site.username(typed),
  new_record: (site, each) => site.newRecord(each.fields, ...last(each)),
  check: (site, each) => site.check(each.fields, each.record, ...last(each)),
  add_names: (site, each) => site.addNames(each.fields, each.record, ...last(each)),
  missing_names: (site, { record, names }) => site.missingNames(record, names),
  has_moved: (site, { record }) => site.hasMoved(record),
  fault: (site, { fields }) => site.fault(fields)?.message ?? null,
  advice: (site, { fields }) => site.advice(fields),
  stand_in: standIn,
};

const last = ({ name, names }) => [name, names && { names }].filter(Boolean);
const camelCase = (key) => key.replace(/_(.)/, (_, letter) => letter.toUpperCase());
const snakeCase = (key) => key.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`);

export async function answerCase(section, question) {
  const calls = [];
  async function check(record, password) {
    calls.push(record);
    if (record === "raises") throw new RangeError(`It did not like ${password}.`);
    return record === "truthy" ? "yes" : record === `plain:${password}`;
  }
  const options = Object.entries(question.site).map(([key, value]) => [
    camelCase(key),
    key === "legacy" && value === true ? check : value,
  ]);
  crypto.getRandomValues = (bytes) => bytes.map((_, index) => index + 1);
  try {
    const site = new Site(Object.fromEntries(options));
    return { returns: await SECTIONS[section](site, question), calls };
  } catch (error) {
    if (!(error instanceof ClipahaError) || error.code !== "invalid-input") throw error;
    return { error: snakeCase(error.field), message: error.message, calls };
  } finally {
    delete crypto.getRandomValues;
  }
}

export default {
  async fetch(request) {
    if (request.method !== "POST") return new Response();
    return Response.json(await answerCase(...(await request.json())));
  },
};
