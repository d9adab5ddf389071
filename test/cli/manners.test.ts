import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { families } from "../../cli/commands/families.ts";
import { declareCommands } from "../../cli/program.ts";
import { command, environment, file, folder, kenaz } from "./kenaz.ts";

const listed = Object.values(families)
  .flat()
  .filter(({ description }) => description);

test("every command's help has an example", async () => {
  for (const { name } of listed) {
    const [declared] = (await declareCommands(families, name)).commands;
    for (const each of [declared, ...declared.commands]) {
      let help = "";
      each.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      assert.match(help, new RegExp(`Examples?:\n.*kenaz ${name}\\b`), `${name} ${each.name()}`);
    }
  }
});

test("the manual's table lists every command", () => {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/cli.md"), "utf8");
  const tabled = manual
    .slice(0, manual.indexOf("\n## "))
    .match(/^\|.*?\|/gm)
    .join("");
  assert.deepEqual(
    listed.map(({ name }) => name).filter((name) => !tabled.includes(`\`${name}\``)),
    [],
  );
});

test("a typo or a back end that Kenaz lacks gets the nearest name, on standard error and without colour", () => {
  for (const [line, pattern] of [
    ["datset", /Did you mean dataset\?/],
    ["pkg snyc", /Did you mean sync\?/],
    ["c --wihtout=fuse a.fut", /Did you mean --without\?/],
    ["hip a.fut -o a", /no hip back end\. The nearest is opencl/],
    ["wasm-multicore --library a.fut", /The nearest is multicore/],
    ["test --backend=ispc .", /no ispc back end\. The nearest is multicore/],
    ["fmt .", /^error: Cannot read \.: it is a folder\.\n$/],
    ["hash absent.fut", /^error: Cannot find absent\.fut: no such file or directory\.\n$/],
  ]) {
    const { status, stdout, stderr } = kenaz(line.split(" "));
    assert.match(stderr, pattern);
    assert.deepEqual([status, stdout, stderr.includes("\x1b")], [1, "", false]);
  }
});

test("an option may be cut short while it fits only one, and pkg takes -v after its verb", () => {
  assert.equal(kenaz(["dataset", "--gen=[2]u8", "--ty", "--gen", "i8"]).stdout.split("\n")[1], "i8");
  assert.match(kenaz(["dataset", "--t"]).stderr, /unknown option '--t'/);
  assert.match(kenaz(["pkg", "sync", "-v"]).stderr, /There is no futhark\.pkg/);
});

test("a message cannot steer the terminal, and nobody need read it", () => {
  assert.ok(!kenaz(["check", file("escape.fut", "def x = \x1b[2J")]).stderr.includes("\x1b"));
  const line = `"$0" dev -v ${file("one.fut", "def main = 1")} 2>&1 >/dev/null | true; echo \${PIPESTATUS[0]}`;
  assert.equal(spawnSync("bash", ["-c", line, command], { cwd: folder, env: environment }).stdout.toString(), "0\n");
});

test("bash completes commands, options and choices, and leaves files to itself", () => {
  const completed = (line) => {
    const script = `eval "$("$0" completion bash)"; COMP_LINE="$1" COMP_POINT=\${#1} COMP_WORDBREAKS=" ="; _kenaz "$0"; echo "\${COMPREPLY[*]}"`;
    return spawnSync("bash", ["-c", script, command, `kenaz ${line}`], {
      env: environment,
      encoding: "utf8",
    }).stdout.trim();
  };
  assert.equal(completed("datac"), "datacmp");
  assert.equal(completed("pkg -v up"), "upgrade");
  assert.equal(completed("dev --fus"), "--fuse --fusion-graph");
  assert.equal(completed("test --backend=c"), "c cuda");
  assert.equal(completed("test --backend "), "c multicore opencl cuda");
  assert.equal(completed("check "), "");
});

test("the Oclgrind runner fails a test whose result is right but which reads out of bounds", () => {
  const runner = join(import.meta.dirname, "../../dist/kenaz-oclgrind");
  const tested = (index) => {
    const source = `-- ==\n-- input { [1, 2] [0i64, ${index}] }\ndef main (xs: []i32) (is: []i64) = map (\\i -> #[unsafe] xs[i]) is`;
    return kenaz(["test", "--backend=opencl", `--runner=${runner}`, file("grind.fut", source)]);
  };
  assert.match(tested(1).stdout, /^Cases: 1 ran/);
  const { status, stdout } = tested(1_000_000);
  assert.match(stdout, /Invalid read/);
  assert.equal(status, 2);
});

test("an Electron that crashes as it starts is reported", () => {
  chmodSync(join(folder, file("crashing/electron", "#!/bin/sh\nkill -KILL $$")), 0o755);
  const env = { ...environment, DISPLAY: ":0", ELECTRON_OVERRIDE_DIST_PATH: join(folder, "crashing") };
  const { status, stderr } = spawnSync(join(import.meta.dirname, "../../dist/kenaz"), ["app"], {
    env,
    encoding: "utf8",
  });
  assert.match(stderr, /Electron ended with the signal SIGKILL/);
  assert.notEqual(status, 0);
});
