/** Keeps a GPU open for a while after a run, so that this thread's next run need not wait for that. */
import type { Starter } from "../native/index.ts";
import { Standby } from "../native/standby.ts";

const usualSeconds = 120;

let waiting: { readonly standby: Standby; readonly device: string; readonly timer: NodeJS.Timeout } | undefined;

function take(): typeof waiting {
  const taken = waiting;
  waiting = undefined;
  clearTimeout(taken?.timer);
  return taken;
}

/** Until it is claimed or released, the process keeps this thread alive. `args` only choose the device. */
export function keepWarm(executable: string, args: readonly string[], outputLimit: number): void {
  const seconds = Number(process.env.KENAZ_WARM_SECONDS ?? usualSeconds);
  if (waiting || !(seconds > 0)) return;
  const standby = new Standby({ executable, args, outputLimit });
  const timer = setTimeout(() => void releaseWarmDevice(), Math.min(1000 * seconds, 2 ** 31 - 1));
  waiting = { standby, device: args.join(" "), timer };
}

/** How to start a program on the warm device, if that is the one that `args` choose. */
export function claimWarmDevice(library: string, args: readonly string[]): Starter | undefined {
  const isOfUse = waiting?.device === args.join(" ") && !waiting.standby.hasEnded;
  return isOfUse ? take()?.standby.starterFor(library) : undefined;
}

export async function releaseWarmDevice(): Promise<void> {
  await take()?.standby.dismiss();
}
