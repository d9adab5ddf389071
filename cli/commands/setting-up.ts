/** The commands about Kenaz itself. */
import type { Declaration } from "./declaration.ts";

export const settingUp: readonly Declaration[] = [
  {
    name: "doctor",
    description: "list devices and tools, and say how to get what is missing",
    example: "kenaz doctor",
    declare: (command) => command.action(async () => (await import("../doctor.ts")).doctor()),
  },
];
