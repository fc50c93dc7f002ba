// For all JavaScript in the repository: tests run in Node, and everything under src/ in a browser.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // Tests also hand functions to a page.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } }, ignores: ["src/**"] },
  { languageOptions: { globals: globals.browser }, files: ["src/**"] },
];
