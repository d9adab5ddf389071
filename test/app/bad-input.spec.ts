import { descendantLike, endlessProgram as endless, engineOf, isAlive } from "../surviving/processes.ts";
import { expect, test } from "./session.ts";

const pick = "def main (xs: []i32) (is: []i64) =\n  map (\\i -> xs[i]) is\n";

async function startEndlessRun(kenaz) {
  await kenaz.pressRun();
  await expect(kenaz.status).toContainText(/^(?!Compiling|Preparing).*… +[1-9]\d* s/);
  const engine = await engineOf(kenaz.app.electron);
  const executable = await descendantLike(engine, /program -b/);
  return { engine, executable };
}

test("each kind of fault gives its message, and edits and runs stay intact", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("pick.fut", pick));
  const { page } = kenaz;
  await kenaz.chooseDevice("OpenCL");
  await kenaz.typeValues("[7, 8, 9] [2i64]");
  await kenaz.run(1);

  await test.step("an error in the program, live and on Run", async () => {
    await kenaz.replaceSource(pick.replace("xs[i]", "ys[i]"));
    await expect(kenaz.editor.locator(".cm-lintRange-error")).toHaveText("ys");
    await kenaz.showTab("Problems 1");
    await expect(kenaz.panel).toContainText("pick.fut:2:14");
    await kenaz.pressRun();
    await expect(kenaz.failure).toContainText(/The program has an error.*ys/s);
    await kenaz.replaceSource(`${pick}-- unsaved`);
    await expect(kenaz.editor.locator(".cm-lintRange-error")).toHaveCount(0);
  });

  const faults = [
    ["[7.5] [0i64]", /The input cannot be used.*i32/s],
    ["[[7], [8]] [0i64]", /The input cannot be used.*\[\]i32/s],
    ["[3000000000] [0i64]", /The input cannot be used.*3000000000/s],
    ["[7, 8, 9] [5i64]", /Index \[5\] out of bounds for array of shape \[3\]/],
  ] as const;
  for (const [values, message] of faults) {
    await kenaz.typeValues(values);
    await kenaz.pressRun();
    await expect(kenaz.failure).toContainText(message);
  }
  await kenaz.failure.getByRole("button", { name: "pick.fut:2" }).click();
  await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("xs[i]");

  await kenaz.page.getByLabel("Input source").selectOption("random");
  await kenaz.page.getByLabel("Input shapes").fill("[100000000000000]i32 [1]i64");
  await kenaz.pressRun();
  await expect(kenaz.failure).toContainText("There is not enough memory");

  await kenaz.typeValues("[7, 8, 9] [0i64]");
  await kenaz.chooseDevice("CUDA");
  await kenaz.pressRun();
  await expect(kenaz.failure).toContainText(/The device cannot be used.*cuda/is);

  await expect(kenaz.runs).toHaveText([/#2.*crashed/, /#1/]);
  await expect(kenaz.editor).toContainText("-- unsaved");
  await kenaz.chooseDevice("OpenCL");
  await kenaz.run(3);
  await expect(page.getByRole("button", { name: /^Result/ })).toContainText("[7i32]");
});

test("Cancel, a crash and quitting each end an endless run", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("endless.fut", endless));
  await kenaz.chooseDevice("C");
  await kenaz.typeValues("3");

  const cancelled = await startEndlessRun(kenaz);
  await kenaz.editor.pressSequentially("oops ");
  await expect(kenaz.page.getByRole("tab", { name: /Problems \d/ }), "checking goes on meanwhile").toBeVisible();
  await kenaz.page.getByRole("button", { name: "Cancel" }).click();
  await expect(kenaz.status).toContainText("Run #1 was cancelled");
  expect(isAlive(cancelled.executable)).toBe(false);
  await kenaz.replaceSource(endless);

  process.kill((await startEndlessRun(kenaz)).executable, "SIGSEGV");
  await expect(kenaz.failure).toContainText(/The run crashed.*SIGSEGV/s);

  const orphaned = await startEndlessRun(kenaz);
  process.kill(orphaned.engine, "SIGKILL");
  await expect(kenaz.failure).toContainText("The compiler's process crashed");
  await expect.poll(() => isAlive(orphaned.executable)).toBe(false);

  const last = await startEndlessRun(kenaz);
  await kenaz.restart();
  expect(isAlive(last.executable)).toBe(false);

  await expect(kenaz.runs).toHaveText([/#3.*cancelled/, /#2.*crashed/, /#1.*cancelled/]);
  await kenaz.typeValues("0");
  await kenaz.run(4);
});

test("a store that is not one is reported, and editing goes on", async ({ kenaz }) => {
  kenaz.write("runs.db", "These are notes, not a database. ".repeat(50));
  await kenaz.start(kenaz.write("pick.fut", pick));
  await expect(kenaz.page.getByRole("region", { name: "Runs" })).toContainText("runs.db");
  await expect(kenaz.page.getByRole("combobox", { name: "Entry" })).toHaveValue("main");
  await kenaz.pressRun();
  await expect(kenaz.failure).toContainText(/The run cannot be stored.*runs\.db/s);
});
