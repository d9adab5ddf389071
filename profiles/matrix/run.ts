/** Measures a matrix, a row at a time on each of its targets. */
import { basename } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { RecordOptions } from "../record.ts";
import type { Store } from "../store.ts";
import type { Machine } from "../targets/machine.ts";
import { storingOrSaving } from "../unstored.ts";
import { readLedger, writeRow, type Ledger, type Outcome } from "./ledger.ts";
import { RowMeasurer } from "./row.ts";
import { spread } from "./spread.ts";

/** The rows that lack a run, in pieces that must each be measured on one machine. */
function piecesOf({ plan: { rows, targets = [] }, outcomes }: Ledger, store: Store): number[][] {
  const isKept = (outcome: Outcome) => typeof outcome === "number" && store.list({ id: outcome }).length > 0;
  const isOpen = (row: number) => !outcomes[row]?.every(isKept);
  if (targets.length < 2) return [...rows.keys()].filter(isOpen).map((row) => [row]);
  // The rows of a sweep are compared with each other, and so are all rows where some are not Futhark.
  const isOne = rows.some(({ path }) => !path.endsWith(".fut"));
  const pieces = Map.groupBy(rows.keys(), (row) => {
    const { path, entry, sweep } = rows[row];
    return isOne || (sweep ? JSON.stringify([path, entry, sweep.shapes]) : row);
  });
  return [...pieces.values()].filter((piece) => piece.some(isOpen));
}

/**
 * Measures the rows that lack a run, and gives the reasons for any targets that were lost. When cancelled it resolves,
 * and keeps the rows that were finished.
 */
export async function runMatrix(id: number, options: RecordOptions): Promise<string[]> {
  const { store, onProgress } = options;
  const ledger = readLedger(store, id);
  const { plan } = ledger;
  const { rows, targets = [undefined] } = plan;
  const pieces = piecesOf(ledger, store);
  const open = new Set(pieces.flat());

  async function work(machine: Machine, take: () => number[] | undefined, signal: AbortSignal, scratch: string) {
    const measurer = new RowMeasurer(plan, store, machine, scratch);
    for (let piece = take(); piece; piece = take()) {
      for (const row of piece) {
        const recordings = await measurer.measure(rows[row], (column) => ({
          signal,
          onProgress({ stage, message }) {
            const place = [basename(rows[row].path), rows[row].label, column?.label, machine.target].filter(Boolean);
            const share = 1 - open.size / rows.length;
            onProgress?.({
              stage,
              message: `Row ${row + 1} of ${rows.length} (${place.join(", ")}): ${message}`,
              share,
            });
          },
        }));
        const outcomes = () => recordings.map((it) => (typeof it === "string" ? it : store.add(it)));
        const measured = recordings.filter((it) => typeof it !== "string");
        storingOrSaving(measured, () => store.atomically(() => writeRow(store, id, row, outcomes())));
        open.delete(row);
      }
    }
  }

  try {
    return await spread(pieces, targets, options, (...lane) => withScratchFolder((scratch) => work(...lane, scratch)));
  } catch (error) {
    if (!options.signal?.aborted) throw error;
    return [];
  }
}
