/**
 * The engine's process, which only keeps its threads. A thread can have a large stack and be stopped in mid-loop; a
 * process of their own keeps what no thread survives, such as a fault in native code or a full heap, from the app.
 */
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../reply.ts";
import { beFirstToGo, relieveMemory } from "./memory.ts";
import type { Notice, Order, Receipt, Report, ThreadName } from "./messages.ts";

interface Thread {
  readonly worker: Worker;
  readonly unanswered: Set<number>;
  readonly heard: Set<number>;
}

/** A job that has not heard of an abort this soon is deep in the compiler. One that has gets longer, to store its run. */
const patienceMs = { toHear: 400, toEnd: 15_000 };

const memoryCheckMs = 100;

const threads = new Map<ThreadName, Thread>();
const report = (message: Report | Notice) => process.parentPort.postMessage(message);

function start(name: ThreadName): Thread {
  beFirstToGo();
  const worker = new Worker(join(__dirname, "worker.cjs"), { name, resourceLimits: { stackSizeMb: 256 } });
  const thread = { worker, unanswered: new Set<number>(), heard: new Set<number>() };
  worker.on("message", (message: Report | Receipt | Notice) => {
    if (message.kind === "heard") return void thread.heard.add(message.id);
    if (message.kind === "reply") thread.unanswered.delete(message.id);
    report(message);
  });
  worker.on("error", (error) => retire(name, thread, `The ${name} crashed: ${messageOf(error)}`));
  worker.on("exit", () => retire(name, thread, `The ${name} stopped unexpectedly.`));
  threads.set(name, thread);
  return thread;
}

function retire(name: ThreadName, thread: Thread, error: string): void {
  if (threads.get(name) !== thread) return;
  threads.delete(name);
  void thread.worker.terminate();
  for (const id of thread.unanswered) report({ id, kind: "reply", reply: { error } });
}

// See `openDatabase`.
process.env.SQLITE_USE_URI = "1";
setInterval(
  () => [...threads.values()].some(({ unanswered }) => unanswered.size > 0) && relieveMemory(),
  memoryCheckMs,
);

process.parentPort.on("message", ({ data }) => {
  const order = data as Order;
  const thread = threads.get(order.thread) ?? start(order.thread);
  thread.worker.postMessage(order);
  if (order.kind === "start") thread.unanswered.add(order.id);
  else {
    const stop = () =>
      thread.unanswered.has(order.id) && retire(order.thread, thread, `The ${order.thread} was stopped.`);
    setTimeout(() => (thread.heard.delete(order.id) ? setTimeout(stop, patienceMs.toEnd) : stop()), patienceMs.toHear);
  }
});
