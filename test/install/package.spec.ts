import { existsSync, globSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FuseV1Options, getCurrentFuseWire } from "@electron/fuses";
import manifest from "../../package.json" with { type: "json" };
import { root } from "../../scripts/set-up/tools.ts";
import { expect, test } from "./user.ts";
import { withWindow } from "./window.ts";

test("the archive of the packaged app", async ({ user }) => {
  const name = `kenaz-${manifest.version}-linux-${process.arch}`;
  user.npm(["run", "package"], root);
  user.run("tar", ["-xf", join(root, `release/${name}.tar.gz`)]);
  const folder = join(user.home, name);
  const [kenaz, dist] = [join(folder, "kenaz"), join(folder, "resources/app/dist")];
  const entry = join(user.home, ".local/share/applications", manifest.desktopName);
  const runFile = join(user.home, "a run.kenaz");

  await test.step("its command profiles where there is no Node.js", () => {
    const bin = join(user.home, "bin");
    mkdirSync(bin);
    for (const tool of readdirSync("/usr/bin"))
      if (!/^(node|npm)/.test(tool)) symlinkSync(`/usr/bin/${tool}`, join(bin, tool));
    user.expectProfile(kenaz, dist, "multicore", { PATH: bin });
    user.run(kenaz, ["export", "1", "-o", runFile], { env: { PATH: bin } });
    expect(globSync(".cache/kenaz/{starts,tools}", { cwd: user.home })).toEqual([]);
  });

  await test.step("its fuses close what Kenaz has no use for", async () => {
    const wire = await getCurrentFuseWire(join(folder, "kenaz-app"));
    const closed = [
      "EnableNodeOptionsEnvironmentVariable",
      "EnableNodeCliInspectArguments",
      "GrantFileProtocolExtraPrivileges",
    ];
    expect(closed.map((fuse) => String.fromCharCode(wire[FuseV1Options[fuse]]))).toEqual(["0", "0", "0"]);
  });

  await test.step("the desktop learns of its command and its file types", () => {
    user.run(kenaz, ["desktop"]);
    user.run("desktop-file-validate", [entry]);
    expect(user.run(join(user.home, ".local/bin/kenaz"), ["--version"]).trim()).toBe(manifest.version);
    for (const file of [join(dist, "examples/dot.fut"), runFile]) {
      const [, type] = /content-type: (.*)/.exec(user.run("gio", ["info", "-a", "standard::content-type", file]));
      expect(type).toMatch(/futhark|kenaz/);
      expect(user.run("gio", ["mime", type])).toContain(manifest.desktopName);
    }
  });

  await test.step("the app profiles an example, and its desktop entry opens a run file there", () =>
    withWindow(
      kenaz,
      [join(dist, "examples/dot.fut")],
      { ...user.env, KENAZ_STORE: join(user.home, "app.db") },
      async (page) => {
        await expect(page.getByRole("textbox", { name: /^Source of.*dot\.fut/ })).toBeVisible();
        await page.getByLabel("Input source").selectOption("values");
        await page.getByLabel("Input values").fill("[1, 2] [3, 4]");
        await page.getByRole("button", { name: "Run", exact: true }).click();
        await expect(page.getByRole("status")).toContainText(/^Run #1\b/);
        await expect(page.getByRole("grid", { name: "Kernels", exact: true }).locator("tbody tr")).not.toHaveCount(0);

        user.run("gio", ["launch", entry, runFile]);
        await expect(page.getByRole("listbox", { name: "Runs" }).getByRole("option")).toHaveCount(2);
      },
    ));

  await test.step("it leaves the desktop again, and never replaces a command that it did not make", () => {
    const link = join(user.home, ".local/bin/kenaz");
    user.run(kenaz, ["desktop", "--remove"]);
    expect([entry, link].filter(existsSync)).toEqual([]);
    writeFileSync(link, "#!/bin/sh\necho mine", { mode: 0o755 });
    user.run(kenaz, ["desktop"]);
    expect(user.run(link, [])).toBe("mine\n");
  });
});
