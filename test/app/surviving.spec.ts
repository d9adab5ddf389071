import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openStore } from "../../profiles/store.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { seed } from "../fuzz/settings.ts";
import { killRepeatedly, victims } from "../surviving/kills.ts";
import { descendantLike, engineOf, expectEnded, until } from "../surviving/processes.ts";
import { noSmallDisk, smallDisk } from "../surviving/small-disk.ts";
import { expect, test } from "./session.ts";

const greedy = `def main (n: i64) =
  let xs = loop xs = iota n while n > 1 do xs with [xs[0] % n] = xs[n - 1] in xs[0]
`;

const noticeOf = ({ page }) => page.locator(".notice[role='alert']");

test("a kill of the program, the engine, the page and the app loses no run or text, and orphans nothing", async () => {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-kills-"));
  await killRepeatedly(folder, victims.length, seed);
  rmSync(folder, { recursive: true });
});

test("damage, a full disk, and programs that eat memory or print without end", async ({ kenaz }) => {
  test.skip(Boolean(noSmallDisk), `${noSmallDisk}`);
  const [place, memory] = [join(kenaz.folder, "disk"), kenaz.write("meminfo", readFileSync("/proc/meminfo"))];
  const disk = await smallDisk(place, 24);
  execFileSync(disk.enter[0], [...disk.enter.slice(1), "mount", "--bind", memory, "/proc/meminfo"]);
  const sound = openStore(join(kenaz.folder, "sound.db"));
  sound.add(recordedRun("tutorial/1"));
  sound.close();
  writeFileSync(disk.outside("runs.db"), readFileSync(sound.path).fill(0, 0, 4096));
  writeFileSync(disk.outside("a.fut"), greedy);
  const scratch = mkdtempSync(join(kenaz.folder, "tmp-"));
  Object.assign(kenaz, { wrapper: disk.enter, env: { KENAZ_STORE: join(place, "runs.db"), TMPDIR: scratch } });
  const start = () => kenaz.start("--no-sandbox", `--user-data-dir=${place}/user-data`, join(place, "a.fut"));
  await start();

  await test.step("a damaged store is recovered, and the app says so", async () => {
    await expect(noticeOf(kenaz)).toContainText("The store was damaged. Kenaz recovered 1 run.");
    await expect(kenaz.runs).toHaveCount(1);
    await noticeOf(kenaz).getByRole("button").click();
  });

  await test.step("a program that takes the last of the memory is ended", async () => {
    await kenaz.chooseDevice("C");
    await kenaz.typeValues("72000000");
    await kenaz.pressRun();
    const program = await descendantLike(await engineOf(kenaz.app.electron), /program -b/);
    expect(Number(readFileSync(`/proc/${program}/oom_score_adj`, "utf8"))).toBeGreaterThan(300);
    const plenty = readFileSync(memory, "utf8");
    writeFileSync(memory, plenty.replace(/(?<=MemAvailable: +)\d+/, "1000"));
    await expect(kenaz.failure).toContainText("There is not enough memory");
    writeFileSync(memory, plenty);
  });

  await test.step("one that prints without end fills no disk, and can be cancelled", async () => {
    const form = { commandLine: "prlimit --fsize=100000000 yes", folder: "/", isSynchronous: false, counters: false };
    const traced = kenaz.page.evaluate((form) => window.kenaz.request("trace", [form]), form);
    const printer = await descendantLike(await engineOf(kenaz.app.electron), /^yes/);
    const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${printer}/io`, "utf8"))[1]);
    await until(() => written() > 1e7);
    expect(statSync(`/proc/${printer}/fd/1`).size).toBe(0);
    await kenaz.editor.pressSequentially("oops ");
    await expect(kenaz.page.getByRole("tab", { name: /Problems \d/ })).toBeVisible();
    await kenaz.page.evaluate(() => window.kenaz.request("cancel", []));
    expect((await traced).value.failure.kind).toBe("cancelled");
    await expectEnded([printer]);
  });

  await test.step("on a full disk a save fails whole, and a run is kept elsewhere", async () => {
    disk.fill();
    // A small run could fit in the store's log as it is, or where Chromium has just removed a file of its own.
    const noise = createHash("shake128", { outputLength: 2 ** 20 }).digest("base64");
    await kenaz.replaceSource(`${greedy}${noise.replace(/.{1,200}/g, "-- $&\n")}-- mine`);
    await expect(noticeOf(kenaz)).toContainText(
      "Unsaved changes cannot be backed up, so a crash would lose them: no space",
    );
    await kenaz.app.menu("save");
    await expect(noticeOf(kenaz)).toContainText("Cannot save a.fut: no space left on device.");
    expect(readFileSync(disk.outside("a.fut"), "utf8")).toBe(greedy);
    await kenaz.typeValues("1");
    disk.fill();
    await kenaz.pressRun();
    await expect(kenaz.failure).toContainText(/The run cannot be stored.*its disk is full.*kenaz import/s);
    expect(readdirSync(scratch).filter((name) => name.startsWith("unstored-runs-"))).toHaveLength(1);
  });

  await test.step("once there is room, all goes on unasked, and the app starts on a full disk", async () => {
    disk.free();
    await expect.poll(() => readFileSync(disk.outside("user-data/session.json"), "utf8")).toContain("-- mine");
    await kenaz.run(3);
    await kenaz.app.electron.close();
    disk.fill();
    await start();
    await expect(kenaz.editor).toContainText("-- mine");
    await expect(kenaz.runs).toHaveCount(3);
    disk.free();
  });
  disk.close();
});
