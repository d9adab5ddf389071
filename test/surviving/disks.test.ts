import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { split } from "shlex";
import { command, environment, file, folder } from "../cli/kenaz.ts";
import { noSmallDisk as skip, smallDisk } from "./small-disk.ts";

const profile = [
  "profile",
  join(folder, file("sum.fut", "def main (xs: []i32) = i32.sum xs")),
  "--backend=c",
  "--runs=1",
];

/** `wrapper` comes before the command. */
function commandsOn(place, wrapper, variables = {}) {
  const env = { ...environment, KENAZ_STORE: join(place, "runs.db"), TMPDIR: folder, ...variables };
  const kenaz = (...args) => spawnSync(wrapper[0], [...wrapper.slice(1), command, ...args], { env, encoding: "utf8" });
  const ids = () => JSON.parse(kenaz("runs", "--json").stdout).map(({ id }) => id);
  return { kenaz, ids };
}

async function withDisk(context, name, variables = () => ({})) {
  const place = join(folder, name);
  const disk = await smallDisk(place, 4);
  context.after(disk.close);
  return { disk, ...commandsOn(place, disk.enter, variables(place)) };
}

/** While `block` holds, runs can be read, and one that is measured is saved to be stored later. */
function expectToSurvive({ kenaz, ids }, block, unblock, reason) {
  assert.equal(kenaz(...profile).status, 0);
  block();
  assert.deepEqual(ids(), [1]);
  assert.match(kenaz("sql", "SELECT entry FROM runs").stdout, /main/);
  const { status, stderr } = kenaz(...profile);
  assert.equal(status, 1);
  assert.match(stderr, reason);
  unblock();
  assert.equal(kenaz(...split(/^ +kenaz (import .*)/m.exec(stderr)[1])).status, 0);
  assert.deepEqual(ids(), [2, 1]);
}

test("on a full disk", { skip }, async (context) => {
  const { disk, ...commands } = await withDisk(context, "full");
  expectToSurvive(commands, disk.fill, disk.free, /^error: Cannot use the store .*runs\.db: its disk is full/);
});

test("on a disk that is read-only", { skip }, async (context) => {
  const { disk, ...commands } = await withDisk(context, "mounted");
  const [block, unblock] = ["ro", "rw"].map((mode) => () => disk.remount(mode));
  expectToSurvive(commands, block, unblock, /runs\.db: it or its folder is read-only\./);
});

for (const name of ["runs.db", "."]) {
  test(`without the right to write to ${name === "." ? "the folder" : "the file"}`, { skip }, () => {
    const place = join(folder, `rights ${name.length}`);
    const [block, unblock] = [0o500, 0o700].map((mode) => () => chmodSync(join(place, name), mode));
    // In a namespace of its own, even root is bound by a file's mode.
    expectToSurvive(commandsOn(place, ["unshare", "--user"]), block, unblock, /it or its folder is read-only\./);
  });
}

test("a damaged store on a full disk is left as it is, and recovered once there is room", { skip }, async (context) => {
  const { disk, kenaz, ids } = await withDisk(context, "damaged");
  kenaz(...profile);
  const damaged = readFileSync(disk.outside("runs.db")).fill(0, 0, 100);
  writeFileSync(disk.outside("runs.db"), damaged);
  disk.fill();
  assert.match(kenaz("runs").stderr, /it is damaged, and cannot be recovered while its disk is full/);
  assert.deepEqual(
    [readdirSync(disk.outside("")).sort(), readFileSync(disk.outside("runs.db"))],
    [["ballast", "runs.db"], damaged],
  );
  disk.free();
  assert.deepEqual(ids(), [1]);
});

test("an input or an export that fills the disk is refused, and leaves nothing there", { skip }, async (context) => {
  const store = join(folder, "elsewhere/runs.db");
  mkdirSync(dirname(store));
  const { disk, kenaz } = await withDisk(context, "scratch", (place) => ({ KENAZ_STORE: store, TMPDIR: place }));
  const huge = join(folder, file("huge.in.gz", gzipSync(Buffer.alloc(2 ** 23, " "))));
  assert.match(kenaz(...profile, "--input", huge).stderr, /^error: Cannot write .*: no space left on device\.\n$/);
  assert.deepEqual(readdirSync(disk.outside("")), []);

  assert.equal(kenaz(...profile).status, 0);
  writeFileSync(disk.outside("run.kenaz"), "earlier");
  disk.fill();
  assert.match(kenaz("export", "1", "-o", join(folder, "scratch/run.kenaz")).stderr, /^error: .*no space left/);
  rmSync(disk.outside("ballast"));
  assert.deepEqual(
    [readdirSync(disk.outside("")), readFileSync(disk.outside("run.kenaz"), "utf8")],
    [["run.kenaz"], "earlier"],
  );
});

test("a disk with room for only the start of a file leaves the old one whole", { skip }, async (context) => {
  const { disk, kenaz } = await withDisk(context, "nearly full");
  const text = "def  x =  1\n".repeat(2000);
  writeFileSync(disk.outside("a.fut"), text);
  disk.fill();
  truncateSync(disk.outside("ballast"), statSync(disk.outside("ballast")).size - 4096);
  assert.match(kenaz("fmt", join(folder, "nearly full/a.fut")).stderr, /^error: .*no space left/);
  assert.equal(readFileSync(disk.outside("a.fut"), "utf8"), text);
  assert.deepEqual(readdirSync(disk.outside("")).sort(), ["a.fut", "ballast"]);
});
