import { globSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

// The scripts are joined into one module, so each sees what the others declare.
const files = globSync("client/web/scripts/*.js");
const DECLARED = /(?<=^(?:const|let|class|(?:async )?function\*?) )\w+/gm;
const shared = files.flatMap((file) => readFileSync(file, "utf8").match(DECLARED));
const ours = Object.fromEntries(["d3", ...shared].map((name) => [name, "readonly"]));

export default [
  js.configs.recommended,
  {
    files,
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, ...ours },
    },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
