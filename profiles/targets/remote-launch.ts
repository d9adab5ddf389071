/** Runs an executable on a remote host. Its events come down the connection as it writes them. */
import { constants } from "node:os";
import { basename, dirname } from "node:path";
import { defaultOutputLimit, launch, variablesOf, type LaunchResult, type Starter } from "../../native/index.ts";
import { RunError } from "../failure.ts";
import { Tail } from "../tail.ts";
import type { Host } from "./host.ts";
import type { Launch, Linked } from "./machine.ts";
import { fetchResults } from "./results.ts";
import { exporting, lines, sh } from "./shell.ts";
import { signalOf, stage } from "./staging.ts";

/** `executable` is a path on the host. */
export async function launchOn(host: Host, executable: string, options: Launch): Promise<LaunchResult & Linked> {
  const { stdin, stdoutFile, outputLimit = defaultOutputLimit } = options;
  const { connection } = host;
  const { preparation, args, written } = await stage(host, executable, options.args ?? [], options);
  const input = await (stdin instanceof Uint8Array
    ? host.sendBytes(stdin)
    : stdin && host.send(stdin.file, stdin.hash));
  const folder = await host.newScratch();
  const beside = [];
  for (const file of options.reads ?? [])
    if (dirname(file) === options.cwd) beside.push(sh`ln -s ${await host.send(file)} ./${basename(file)}`);
  const output = await host.newScratch();
  // The script outlasts SIGTERM, as the program's last events must. The size of the output follows them, and so does its
  // start unless a file is wanted.
  const script = sh`${options.cwd ? sh`mkdir ${folder}; cd ${folder}\n${lines(beside)}` : sh`cd "$scratch"`}
    ${preparation}
    trap : TERM
    { (${exporting(variablesOf(options))}
      exec ${executable} ${args} 3>&1 < ${input ?? "/dev/null"} > ${output} 2>&4 4>&-); } 4>&2 2> /dev/null
    status=$?
    if [ -s ${output} ]; then
      next; wc -c < ${output}; ${stdoutFile ? [] : sh`next; head -c ${outputLimit} ${output}; rm ${output}`}
    fi
    exit $status`;

  const [stderr, stdoutSize, stdout] = [new Tail(outputLimit), new Tail(outputLimit), new Tail(outputLimit)];
  let failure: unknown;
  const start: Starter = (_, onNews) => {
    let isRunning = true;
    const onOutput = (bytes: Buffer, section: number) => [onNews, stdoutSize.add, stdout.add][section](bytes);
    void connection
      .run(script, { onOutput, onErrors: stderr.add })
      .catch((error: unknown) => ((failure = error), 128 + constants.signals.SIGHUP))
      .then((status) => {
        isRunning = false;
        onNews(new Uint8Array(), {
          status,
          signal: signalOf(status)?.[1] ?? 0,
          stdout: stdout.bytes,
          stdoutBytes: Number(stdoutSize.bytes.toString()),
          stderr: stderr.bytes,
          stderrBytes: stderr.totalBytes,
        });
      });
    return (signal) => isRunning && connection.signal(signal === constants.signals.SIGKILL ? "KILL" : "TERM");
  };
  const exit = await launch(options, start);
  if (exit.cancelled && !failure) return exit;
  try {
    await host.fetch(written, host.control.signal);
    if (stdoutFile) await fetchResults(host, output, stdoutFile, exit.stdout.totalBytes);
  } catch (error) {
    failure = error;
  }
  if (failure === undefined) return exit;
  if (!(failure instanceof RunError)) throw failure as Error;
  return { ...exit, status: null, lostLink: failure.message };
}
