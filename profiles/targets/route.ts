/** The way to a target's shell: through `ssh`, then its set-up commands, then `srun`. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { wordsOf } from "../shell-words.ts";
import type { TargetDefinition } from "./shapes.ts";
import { asOneLine, lines, sh, type Script } from "./shell.ts";

/** The far end gives up after this long without an order. */
export const patienceSeconds = 120;

/**
 * Takes one line from its input, and no more. It is all that the user's own shell sees, whichever that is.
 * The variable that splits words ends in a line break until it is changed.
 */
const reader = 'newline=${IFS#??}; IFS= read -r line && eval "$line"';

/** What would get in the way of a command's streams is turned off, as `scp` does. The user's options come first, and win. */
export const sshArguments = ({ host, ssh = "" }: TargetDefinition): string[] => [
  ...wordsOf(ssh, "the options for ssh"),
  ...["RemoteCommand=none", "ClearAllForwardings=yes", "ServerAliveInterval=15"].flatMap((it) => ["-o", it]),
  ...["-T", "-x", "--", host, sh`exec sh -c ${reader}`.text],
];

function afterSetup(setup: string): Script {
  const script = sh`{ eval ${setup}; } < /dev/null >&2 || { echo "The set-up commands failed." >&2; exit 1; }
    exec sh -c ${reader}`;
  return sh`exec bash -lc ${script.text}`;
}

/** A job that waits in the queue reads no input, so `cat` notices the end of it. */
const inAllocation = (options: string): Script => sh`{ cat; sleep 2; kill 0; } | {
  srun --job-name=kenaz ${wordsOf(options, "the options for srun")} --nodes=1 --ntasks=1 --unbuffered sh -c ${reader}; kill 0; }`;

/** A line for each reader on the way, the last of which becomes the session. */
export function openingOf({ setup, slurm, folder = "" }: TargetDefinition, mark: string): string {
  const session = lines([
    sh`mark=${mark} folder=${folder.replace(/^~\//, "./")} patience=${patienceSeconds}`,
    { text: readFileSync(join(import.meta.dirname, "session.sh"), "utf8") },
  ]);
  const steps = [setup ? afterSetup(setup) : [], slurm === undefined ? [] : inAllocation(slurm), session];
  return steps.flat().map(asOneLine).join("");
}
