// `rollup -c --environment ONLY:library` builds one part.
const parts = process.env.ONLY ? [process.env.ONLY] : ["library", "extension"];
const modules = await Promise.all(parts.map((part) => import(`./scripts/bundle/${part}.js`)));

export default modules.flatMap((module) => module.default);
