/** Reaches an installed app through Chromium's own port, since the packaged one refuses Node.js's inspector. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium, expect } from "@playwright/test";

export async function withWindow(kenaz: string, args: string[], env, work) {
  const app = spawn(kenaz, ["app", "--remote-debugging-port=0", ...args], {
    env,
    cwd: env.HOME,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(app, "exit");
  const said = [];
  try {
    const address = await new Promise((resolve, reject) => {
      createInterface(app.stderr).on("line", (line) => {
        said.push(line);
        if (line.startsWith("DevTools listening on")) resolve(line.split(" ").pop());
      });
      exited.then(() => reject(new Error(said.join("\n"))));
    });
    // Playwright can lose track of a page that it meets in the middle of its first load.
    const pages = async () => (await fetch(`http://${new URL(address).host}/json`)).text();
    await expect.poll(pages, { timeout: 90_000 }).toMatch(/"title": "[^"]*Kenaz"/);
    const [page] = (await chromium.connectOverCDP(address)).contexts()[0].pages();
    page.setDefaultTimeout(90_000);
    await expect(page.getByRole("toolbar"), said.join("\n")).toBeVisible({ timeout: 90_000 });
    await work(page, said);
  } finally {
    app.kill();
    await exited;
  }
}
