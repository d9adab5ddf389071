/** What `npm run check-staged` runs. A change of types can break any file, so they are checked whole. */
export default {
  "*": "prettier --check --ignore-unknown --log-level=warn",
  "*.{ts,js,svelte}": "eslint --max-warnings=0 --no-warn-ignored",
  "!(test)/**/*.ts": () => "tsc --incremental --tsBuildInfoFile node_modules/.cache/tsc.info",
  "renderer/**": () => "svelte-check --tsconfig renderer/tsconfig.json --fail-on-warnings",
};
