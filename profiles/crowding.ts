/** How many tasks wanted each processor while a program was timed. A long call is stretched by about that factor. */
import { existsSync, readFileSync } from "node:fs";
import { cpus } from "node:os";

const source = "/proc/loadavg";
const intervalMs = 20;

/** Gives a function that ends the watch, with the mean. That is 1 if no task had to wait, or the system does not say. */
export function watchCrowding(): () => number {
  if (!existsSync(source)) return () => 1;
  const cores = cpus().length || 1;
  let [sum, count] = [0, 0];
  const timer = setInterval(() => {
    // The fourth field counts the tasks that are runnable at this instant, of which this thread is one.
    const others = parseInt(readFileSync(source, "utf8").split(" ")[3]) - 1;
    sum += Math.max(1, others / cores || 1);
    count++;
  }, intervalMs);
  return () => {
    clearInterval(timer);
    return sum / count || 1;
  };
}
