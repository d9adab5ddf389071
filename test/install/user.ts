/** A user of an installed Kenaz, whose home is outside the checkout and has spaces and worse in its path, and whose locale is ASCII. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";

export { expect };

class User {
  readonly home = mkdtempSync(join(tmpdir(), "kenaz user's $höme 100%-"));
  readonly env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(XDG_|KENAZ_|npm_|INIT_CWD)/.test(name))),
    ...{ HOME: this.home, LC_ALL: "C", KENAZ_CEILINGS: "skip", CUDA_VISIBLE_DEVICES: "-1" },
  };

  /** Gives the output of a command that must succeed. */
  run(program: string, args: string[], { env = {}, cwd = this.home } = {}) {
    const { status, stdout, stderr, error } = spawnSync(program, args, {
      cwd,
      env: { ...this.env, ...env },
      encoding: "utf8",
    });
    expect(status, `${program} ${args.join(" ")}\n${error ?? stderr}`).toBe(0);
    return stdout;
  }

  /** With this machine's own settings and cache, and Node.js's own headers, which node-gyp would otherwise download. */
  npm(args: string[], cwd = this.home) {
    const settings = Object.entries(process.env).filter(([name]) =>
      /^npm_config_(registry|userconfig|cache)$/.test(name),
    );
    return this.run("npm", [...args, "--prefer-offline"], {
      cwd,
      env: { ...Object.fromEntries(settings), HOME: homedir(), npm_config_nodedir: join(process.execPath, "../..") },
    });
  }

  /** Profiles an example that came with the command. */
  expectProfile(kenaz: string, dist: string, backend: string, env = {}) {
    const args = [join(dist, "examples/dot.fut"), `--backend=${backend}`, "--values=[1,2] [3,4]", "--runs=2", "--json"];
    const run = JSON.parse(this.run(kenaz, ["profile", ...args], { env }));
    expect(JSON.stringify(run.results)).toContain("11");
    expect(run.kernels.length).toBeGreaterThan(0);
    expect(run.samplesUs).toHaveLength(2);
  }
}

export const test = base.extend<{ user: User }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find a fixture's needs.
  user: async ({}, use) => {
    const user = new User();
    await use(user);
    rmSync(user.home, { recursive: true, force: true, maxRetries: 3 });
  },
});
