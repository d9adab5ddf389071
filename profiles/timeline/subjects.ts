/** Names what a timeline's slices are of, and numbers each such subject once. */
import type { ProgramMap } from "../../compiler/program-map.ts";
import { EventKind } from "../../native/events.ts";
import { describeSite } from "../sites.ts";
import type { Activity, Subject } from "./shapes.ts";

/** Why the device was idle, when the host was in no call that events record. */
const idleCauses = {
  hostLate: "Idle: the host had sent nothing",
  latency: "Idle: between queued operations",
  sequential: "Sequential code",
};
export type IdleCause = keyof typeof idleCauses;

const setUp = {
  [EventKind.startUp]: ["Open the device", "opening the device"],
  [EventKind.deviceCompile]: ["Compile kernels", "compiling kernels"],
  [EventKind.input]: ["Read the input", "reading the input"],
  [EventKind.output]: ["Write the output", "writing the output"],
} as const;

/** `%` stands for the site's name. The second wording is for the gaps that it causes. */
const atSites = {
  [EventKind.allocate]: ["allocation", "Allocate %", "allocating %"],
  [EventKind.release]: ["allocation", "Release %", "releasing %"],
  [EventKind.copyToDevice]: ["copy", "Copy % to the device"],
  [EventKind.copyToHost]: ["copy", "Copy % to the host"],
  [EventKind.copyOnDevice]: ["copy", "Copy %"],
  [EventKind.fill]: ["fill", "Fill %"],
  [EventKind.wait]: ["wait", "Wait for %", "after waiting for %"],
  [EventKind.range]: ["range", "%"],
} as const satisfies Record<number, readonly [Activity, string, string?]>;

const isIn = <Table extends object>(table: Table, kind: number): kind is number & keyof Table => kind in table;

export class Subjects {
  readonly all: Subject[] = [];
  readonly #map: ProgramMap;
  readonly #numbers = new Map<number | IdleCause, number>();

  constructor(map: ProgramMap) {
    this.#map = map;
  }

  /** With `isIdle`, the subject of the gaps that such an event causes. */
  ofEvent(kind: number, reference: number, isIdle = false): number {
    if (kind === EventKind.work) kind = EventKind.launch;
    const key = 512 * (kind <= EventKind.output ? 0 : reference) + 2 * kind + Number(isIdle);
    return this.#numbers.get(key) ?? this.#add(key, this.#describe(kind, reference, isIdle));
  }

  ofIdleness(cause: IdleCause): number {
    return this.#numbers.get(cause) ?? this.#add(cause, { activity: "idle", name: idleCauses[cause] });
  }

  #add(key: number | IdleCause, subject: Subject): number {
    this.#numbers.set(key, this.all.length);
    return this.all.push(subject) - 1;
  }

  #describe(kind: number, reference: number, isIdle: boolean): Subject {
    if (isIn(setUp, kind)) {
      const [name, cause] = setUp[kind];
      return isIdle ? { activity: "idle", name: `Idle: ${cause}` } : { activity: "set-up", name };
    }
    if (isIn(atSites, kind)) {
      const [activity, wording, cause = wording] = atSites[kind];
      const { name, ...place } = describeSite(this.#map, reference, kind);
      const text = (isIdle ? `Idle: ${cause}` : wording).replace("%", () => name);
      return { activity: isIdle ? "idle" : activity, name: text, ...place };
    }
    const { name = `kernel ${reference}`, sources = [] } = this.#map.kernels[reference] ?? {};
    return { activity: "kernel", name, kernel: reference, ...(sources.length > 0 && { source: sources[0] }) };
  }
}
