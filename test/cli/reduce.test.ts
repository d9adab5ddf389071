import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { file, folder, kenaz } from "./kenaz.ts";

const program = file(
  "long.fut",
  `-- Most of this has no part in the fault.\r
def unused (x: i32) = x * 7\r
def main (xs: []i32) : i32 =\r
  let ys = map (+ 1) xs\r
  let worst = i32.maximum ys\r
  in if worst > 0 then worst ^ 5 else i32.sum ys\r
`,
);

test("reduce keeps what a faulty C compiler gets wrong, and little else", () => {
  const faulty = join(
    folder,
    file(
      "faulty-cc",
      `#!/bin/sh\nfor a; do case $a in */program.c) sed -i 's/ ^ / | /' "$a";; esac; done\nexec cc "$@"\n`,
    ),
  );
  chmodSync(faulty, 0o755);
  const { stdout, stderr, status } = kenaz(["reduce", program, "--backend", "c", "--values", "[2, 6]"], {
    env: { CC: "faulty-cc", PATH: `${folder}:${process.env.PATH}` },
  });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /\^/, stderr);
  assert.doesNotMatch(stdout, /unused|if|map|--/);
  assert.match(stderr, /with c the result is \w+, and not \w+ as with interpreter/);
});

test("there is nothing to reduce where the sides agree", () => {
  const { stderr, status } = kenaz(["reduce", program, "--between", "c,multicore", "--values", "[2, 6]"]);
  assert.equal(status, 1);
  assert.match(stderr, /c and multicore agree/);
});
