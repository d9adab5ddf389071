/** Makes a run of another tool's events, which name what Kenaz's events number. */
import type { KernelDescription, Site } from "../../compiler/program-map.ts";
import type { Name } from "../../native/events.ts";
import { Collector, foreignKernel, type RunFacts } from "../collector.ts";
import { eventTable, type EventRow } from "../event-table.ts";
import type { TracedMeasurement } from "../run.ts";
import type { Recording } from "../store.ts";
import { Refusal } from "./refusal.ts";

const mostQueues = 2 ** 16 - 1;

class Numbering<Item> {
  readonly items: Item[] = [];
  readonly #numbers = new Map<string, number>();

  numberOf(key: string, create: () => Item): number {
    const number = this.#numbers.get(key) ?? this.items.push(create()) - 1;
    this.#numbers.set(key, number);
    return number;
  }
}

export class NamedEvents {
  readonly #rows: EventRow[] = [];
  readonly #kernels = new Numbering<KernelDescription>();
  readonly #sites = new Numbering<Site>();
  readonly #queues = new Numbering<Omit<Name, "number">>();

  get isEmpty(): boolean {
    return this.#rows.length === 0;
  }

  get hasKernels(): boolean {
    return this.#kernels.items.length > 0;
  }

  kernel(name: string, describe = foreignKernel): number {
    return this.#kernels.numberOf(name, () => describe(name));
  }

  site(name: string, source?: Site["source"]): number {
    const key = source ? `${name}\n${source.file}:${source.line}:${source.column}` : name;
    return this.#sites.numberOf(key, () => ({ name, source }));
  }

  queue({ key, name }: { readonly key: string; readonly name: string }, isThread: boolean): number {
    const of = isThread ? "thread" : "queue";
    const number = 1 + this.#queues.numberOf(`${of} ${key}`, () => ({ of, name }));
    if (number > mostQueues) throw new Refusal(`it has more than ${mostQueues} threads and queues`);
    return number;
  }

  add(row: EventRow): void {
    const { end = 0, bytes = 0, address = 0, blocks, threads } = row;
    if (!(end <= Number.MAX_SAFE_INTEGER)) throw new Refusal("it is damaged (it would last for more than 100 days)");
    if (
      !Number.isSafeInteger(bytes) ||
      !(Math.abs(address) < 2 ** 64) ||
      (blocks?.length ?? 0) > 3 ||
      (threads?.length ?? 0) > 3
    ) {
      throw new Refusal("it is damaged (an event has an impossible size, address or shape)");
    }
    this.#rows.push(row);
  }

  recording(whole: TracedMeasurement, facts: RunFacts): Recording {
    const map = { entryPoints: [], kernels: this.#kernels.items, sites: this.#sites.items, remarks: [] };
    const collector = new Collector({ map, whole });
    const names = this.#queues.items.map((queue, at) => ({ ...queue, number: at + 1 }));
    collector.add({ ...eventTable(this.#rows), names });
    return collector.recording({ device: "an unknown device", ...facts });
  }
}
