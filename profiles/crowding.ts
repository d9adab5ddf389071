/** How much the programs that this process starts are held up by waiting for a processor. Only Linux says. */
import { readdirSync, readFileSync } from "node:fs";

const intervalMs = 20;

/** A file of each of a process's threads, by path. Nothing once the process has ended. */
function readOfThreads(process: string, name: string): [path: string, text: string][] {
  try {
    const paths = readdirSync(`/proc/${process}/task`).map((thread) => `/proc/${process}/task/${thread}/${name}`);
    return paths.map((path) => [path, readFileSync(path, "utf8")]);
  } catch {
    return [];
  }
}

/** Gives a function that ends the watch, with the time that they ran or wanted to, over the time that they ran. */
export function watchCrowding(): () => number {
  const latest = new Map<string, string>();
  const timer = setInterval(() => {
    const children = readOfThreads("self", "children").flatMap(([, text]) => text.match(/\d+/g) ?? []);
    for (const [path, text] of children.flatMap((child) => readOfThreads(child, "schedstat"))) latest.set(path, text);
  }, intervalMs);
  return () => {
    clearInterval(timer);
    const sum = (field: number) =>
      [...latest.values()].reduce((total, text) => total + Number(text.split(" ")[field]), 0);
    const [ranNs, waitedNs] = [sum(0), sum(1)];
    return ranNs > 0 ? 1 + waitedNs / ranNs : 1;
  };
}
