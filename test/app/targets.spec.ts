import { join } from "node:path";
import { childrenOf, lacksSshd, processesOf, startSshd, untilBusy } from "../targets/servers.ts";
import { buildScale } from "../tracers/programs.ts";
import { expect, test } from "./session.ts";

const sums = `-- ==
-- input { [1, 2, 3] 0 }
def main (xs: []i32) (n: i32) =
  map (\\y -> loop x = n while x != 0 do (x * y) | 1) (scan (+) 0 xs)
`;

test("a remote target is added from the device menu, and runs, matrices and traces go there", async ({ kenaz }) => {
  test.skip(Boolean(lacksSshd), `${lacksSshd}`);
  test.slow();
  const server = await startSshd({ hidden: [kenaz.folder] });
  await kenaz.start(kenaz.write("sums.fut", sums));
  const { page, panel } = kenaz;
  const device = page.getByRole("combobox", { name: "Device" });
  await device.selectOption({ label: "Remote targets…" });
  const dialog = page.getByRole("dialog", { name: "Remote targets" });
  await dialog.getByLabel("Name").fill("box");
  await dialog.getByLabel("Host").fill("box");
  await dialog.getByLabel("ssh options").fill(`-o UserKnownHostsFile=/dev/null ${server.options}`);
  await dialog.getByRole("button", { name: "Connect" }).click();
  await expect(dialog.getByRole("alert")).toContainText("Host key verification failed");
  await dialog.getByLabel("ssh options").fill(server.options);
  await dialog.getByRole("button", { name: "Connect" }).click();
  await expect(dialog.getByRole("row", { name: /^box box OpenCL/ })).toBeVisible({ timeout: 180_000 });
  await dialog.getByLabel("Through Slurm").check();
  await kenaz.expectAccessible("dialog");
  await dialog.getByRole("button", { name: "Done" }).click();

  await device.selectOption(await device.getByRole("option", { name: /^box · C ·/ }).getAttribute("value"));
  await kenaz.run(1);
  await expect(kenaz.status).toContainText("@ box");
  await expect(kenaz.rows("Kernels").first()).toContainText("main_");

  await kenaz.showTab("Matrix");
  await panel.getByRole("button", { name: "Run matrix" }).click();
  await expect(panel.getByRole("table", { name: "Matrix" })).toContainText("box (");
  await expect(panel.getByRole("button", { name: "Targets box" })).toBeVisible();
  await kenaz.expectIdle();

  await kenaz.app.menu("trace");
  const tracing = page.getByRole("dialog", { name: "Trace a program" });
  await kenaz.answerDialogs({ path: buildScale(join(kenaz.folder, "scale")) });
  await tracing.getByRole("button", { name: "Browse…" }).click();
  await expect(tracing.getByLabel("Send ./program")).toBeChecked();
  await tracing.getByRole("button", { name: "Trace", exact: true }).click();
  await expect(kenaz.status).toContainText(/^Run #3 .*OpenCL on .* @ box/);

  await kenaz.typeValues("[1] 1");
  await kenaz.pressRun();
  await untilBusy(server.store);
  await page.getByRole("button", { name: "Cancel", exact: true }).click();
  await expect(kenaz.status).toContainText("Run #4 was cancelled");
  expect(processesOf(server.store)).toEqual([]);

  await kenaz.pressRun();
  await untilBusy(server.store);
  for (const pid of childrenOf(server.pid)) process.kill(pid, "SIGKILL");
  await expect(kenaz.status).toContainText("Run #5 lost its target");
  await expect(kenaz.failure).toContainText("The connection to box was lost.");

  await kenaz.typeValues("[1] 0");
  await kenaz.run(6);
  await expect(kenaz.status).toContainText("@ box");
});
