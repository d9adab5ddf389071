import assert from "node:assert/strict";
import { test } from "node:test";
import { testNeeds } from "../../scripts/set-up/test-tools.ts";

test("every need is in Debian's notation, though only a machine that lacks it would show that", () => {
  for (const { packages } of testNeeds) {
    for (const choice of packages.split(/, | \| /)) assert.match(choice, /^[a-z0-9][a-z0-9+.-]+( \(>= [\d:.]+\))?$/);
  }
});
