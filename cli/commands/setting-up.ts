/** The commands about Kenaz itself. */
import { Argument } from "commander";
import type { Shell } from "../completion.ts";
import type { TrustOptions } from "../trust.ts";
import type { Declaration } from "./declaration.ts";
import { packages } from "./packages.ts";
import { targets } from "./targets.ts";

export const settingUp: readonly Declaration[] = [
  {
    name: "app",
    description: "open the desktop app",
    example: "kenaz app examples/kmeans.fut",
    declare: (command) =>
      command
        .argument("[paths...]", "programs, run files or a folder; options go to Electron")
        .allowUnknownOption()
        .action(async (words: string[]) => (await import("../app.ts")).openApp(words)),
  },
  {
    name: "desktop",
    description: "add Kenaz to your desktop's menu, its file types, and ~/.local/bin",
    example: "kenaz desktop",
    declare: (command) =>
      command
        .option("--remove", "take it off again")
        .action(async (options: { remove?: true }) => (await import("../desktop.ts")).addToDesktop(options)),
  },
  packages,
  targets,
  {
    name: "doctor",
    description: "list devices and tools, and say how to get what is missing",
    example: "kenaz doctor",
    declare: (command) => command.action(async () => (await import("../doctor.ts")).doctor()),
  },
  {
    name: "trust",
    description: "let a folder's own build commands, compilers and targets run",
    example: "kenaz trust .",
    declare: (command) =>
      command
        .argument("[folder]", "without one, the trusted folders are listed")
        .option("--remove", "stop trusting the folder")
        .action(async (folder: string | undefined, options: TrustOptions) =>
          (await import("../trust.ts")).changeTrust(folder, options),
        ),
  },
  {
    name: "completion",
    description: "print a script that lets a shell complete commands and options",
    example: 'eval "$(kenaz completion bash)"',
    declare: (command) =>
      command
        .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
        .action(async (shell: Shell) => (await import("../completion.ts")).printScript(shell)),
  },
  {
    name: "complete",
    declare: (command) =>
      command
        .argument("[words...]")
        .action(async (words: string[]) => (await import("../completion.ts")).complete(words)),
  },
];
