// Writes /static/client.js: the SDK and its dependencies as one module with no imports.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const read = (name) => JSON.parse(readFileSync(path(name), "utf8"));

const credits = Object.keys(read("package.json").dependencies)
  .filter((name) => name !== "ws")
  .map((name) => read(`../../node_modules/${name}/package.json`))
  .map(({ name, version, license }) => `//   ${name} ${version}, ${license}`);

await build({
  absWorkingDir: path("."),
  entryPoints: ["src/index.ts"],
  outfile: "../../services/kifu_gateway/web/client.js",
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  lineLimit: 500,
  banner: {
    js: [
      "// Kifu's client, whole in this one file: see docs/integrate/client.md.",
      "// `make generate` writes it from libs/js, with these packages, under their licences:",
      ...credits,
    ].join("\n"),
  },
});
