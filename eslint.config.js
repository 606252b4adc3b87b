import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "jvm/"] },
  js.configs.recommended,
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["tests/**/*.js", "benches/**/*.js", "scripts/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
