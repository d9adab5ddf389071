/** One of the engine's threads. */
import { parentPort } from "node:worker_threads";
import { guardThisThread } from "../../compiler/driver/guardian.ts";
import { replyOf } from "../reply.ts";
import { jobs } from "./jobs.ts";
import type { Order, Receipt, Report } from "./messages.ts";

const running = new Map<number, AbortController>();
const report = (message: Report | Receipt) => parentPort?.postMessage(message);

async function obey(order: Order): Promise<void> {
  const { id } = order;
  if (order.kind === "abort") {
    report({ id, kind: "heard" });
    return running.get(id)?.abort();
  }
  const controller = new AbortController();
  running.set(id, controller);
  const job = jobs({
    signal: controller.signal,
    onProgress: (progress) => report({ id, kind: "progress", progress }),
  })[order.job];
  const reply = await replyOf(() => Reflect.apply(job, undefined, order.args));
  running.delete(id);
  report({ id, kind: "reply", reply });
}

guardThisThread({ isLongLived: true });
parentPort?.on("message", (order: Order) => void obey(order));
