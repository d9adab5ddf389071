/** Shares work among targets. Each piece is done wholly on one machine, by whichever is free first. */
import { failureOf } from "../failure.ts";
import { withMachine, type Machine } from "../targets/machine.ts";
import type { Control } from "../trial.ts";

/**
 * A name that is repeated gets that many connections. A target that is lost gives its piece back to the others.
 * Taking a piece counts the one before as done. Gives the reasons for those that were lost.
 */
export async function spread<Piece>(
  pieces: readonly Piece[],
  targets: readonly (string | undefined)[],
  control: Control,
  work: (machine: Machine, take: () => Piece | undefined, signal: AbortSignal) => Promise<void>,
): Promise<string[]> {
  const waiting = [...pieces];
  const lanes = new Set(targets.map((name) => ({ name, piece: undefined as Piece | undefined })));
  const losses = new Set<string>();

  while (waiting.length > 0 && lanes.size > 0) {
    // Once all is done, or has gone wrong, no job is left to wait in a queue.
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, control.signal ?? []].flat());
    const faults: unknown[] = [];
    const working = [...lanes].slice(0, waiting.length).map(async (lane) => {
      const take = () => (lane.piece = waiting.shift());
      try {
        await withMachine(lane.name, { ...control, signal }, async (machine) => {
          await machine.ready();
          await work(machine, take, signal);
        });
      } catch (error) {
        const failure = failureOf(error);
        if (failure?.kind === "disconnected") losses.add(failure.message);
        else if (!over.signal.aborted) faults.push(error);
        if (lane.piece !== undefined) waiting.unshift(lane.piece);
        lanes.delete(lane);
      }
      const isDone = waiting.length === 0 && [...lanes].every(({ piece }) => piece === undefined);
      if (isDone || faults.length > 0) over.abort();
    });
    await Promise.all(working);
    if (faults.length > 0) throw faults[0];
  }
  return [...losses];
}
