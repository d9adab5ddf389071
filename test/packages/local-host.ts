/** Git repositories in a folder, and an environment in which every package's URL leads there. */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function localHost(folder) {
  const settings = [
    [`url.${folder}/.insteadOf`, "https://"],
    ["init.defaultBranch", "main"],
    ["user.name", "Test"],
    ["user.email", "test@example.test"],
  ];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_ALLOW_PROTOCOL: "file", GIT_CONFIG_COUNT: `${settings.length}` };
  settings.forEach(([key, value], at) =>
    Object.assign(env, { [`GIT_CONFIG_KEY_${at}`]: key, [`GIT_CONFIG_VALUE_${at}`]: value }),
  );

  /** Commits a package's files, tags them if there is a version, and gives the commit. */
  function release(path, version, files, { requires = "", as = path, links = {}, isAnnotated = true } = {}) {
    const root = join(folder, path.replace(/@\d+$/, ""));
    const git = (...args) =>
      execFileSync("git", args, { cwd: root, env: { ...process.env, ...env }, encoding: "utf8" });
    rmSync(join(root, "lib"), { recursive: true, force: true });
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, "lib", as, name)), { recursive: true });
      writeFileSync(join(root, "lib", as, name), text);
    }
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "lib", as, name));
    writeFileSync(join(root, "futhark.pkg"), `package ${as}\nrequire { ${requires} }\n`);
    git("init", "--quiet");
    git("add", "--all");
    git("commit", "--quiet", "--message=Release");
    if (version) git("tag", ...(isAnnotated ? ["--message=Release"] : []), `v${version}`);
    return git("rev-parse", "HEAD").trim();
  }
  return { env, release };
}
