// Answers one case of tests/site-cases.json with the built `clipaha/server`. It uses web standards
// alone, because it is also the worker that answers them on workerd.
import { ClipahaError, Site } from "../../dist/lib/server/index.js";
import { standIn } from "../../dist/lib/server/testing.js";

const SECTIONS = {
  options: () => null,
  attributes: (site) => site.attributes(),
  input_attributes: (site, { name, new: isNew }) => site.inputAttributes(name, { new: isNew }),
  username: (site, { typed }) => site.username(typed),
  new_record: (site, { fields, name }) => site.newRecord(fields, name),
  check: (site, { fields, record, name }) => site.check(fields, record, name),
  advice: (site, { fields, name }) => site.advice(fields, name),
  stand_in: standIn,
};

export async function answerCase(section, question) {
  const calls = [];
  async function check(record, password) {
    calls.push(record);
    if (record === "raises") throw new RangeError(`It did not like ${password}.`);
    return record === "truthy" ? "yes" : record === `plain:${password}`;
  }
  const { previous_levels: previousLevels, legacy, ...options } = question.site;
  try {
    const site = new Site({ ...options, previousLevels, legacy: legacy === true ? check : legacy });
    return { returns: await SECTIONS[section](site, question), calls };
  } catch (error) {
    if (!(error instanceof ClipahaError) || error.code !== "invalid-input") throw error;
    return { error: error.field.replace("previousLevels", "previous_levels"), calls };
  }
}

export default {
  async fetch(request) {
    if (request.method !== "POST") return new Response();
    return Response.json(await answerCase(...(await request.json())));
  },
};
