/** Reaches an installed app through Chromium's own port, since the packaged one refuses Node.js's inspector. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";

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
    const [context] = (await chromium.connectOverCDP(address)).contexts();
    const page = context.pages()[0] ?? (await context.waitForEvent("page"));
    page.setDefaultTimeout(90_000);
    await page.getByRole("toolbar").waitFor();
    await work(page, said);
  } finally {
    app.kill();
    await exited;
  }
}
