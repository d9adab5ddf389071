import { readFileSync } from "node:fs";
import { at } from "../../scripts/set-up/tools.ts";
import { expect, test } from "./user.ts";

test("the compiler's own profile names its folders and functions", ({ user }) => {
  const printed = user.run(at("scripts/run-task"), ["profile-compiler", "dev", "--gpu", at("examples/kmeans.fut")], {
    env: { INIT_CWD: user.home },
  });
  expect(printed).toMatch(/ms {2}compiler\/types\n.*ms {2}\S+ {2}compiler\/\S+\.ts:\d+\n/s);
});

test("the API pages hold the comments of files and of functions", ({ user }) => {
  user.npm(["run", "api-docs", "--", "scripts/set-up"], at(""));
  expect(readFileSync(at("api-docs/modules/scripts_set-up_tools.html"), "utf8")).toContain(
    "Running programs, and the folder",
  );
  expect(readFileSync(at("api-docs/functions/scripts_set-up_tools.run.html"), "utf8")).toContain("Runs a program in");
});
