/** Progress through a large value. */
import { isatty } from "node:tty";
import { dataBytes, typeText } from "../../compiler/testing/binary-values.ts";
import type { StreamedValue } from "../../compiler/testing/values.ts";
import { showStatus } from "../status.ts";

const quietMs = 500;

/** Shows nothing while the output itself goes to the terminal. */
export function showingProgress(value: StreamedValue): StreamedValue {
  if (isatty(1) || !isatty(2)) return value;
  const total = dataBytes(value);
  let [done, shownAt] = [0, performance.now()];
  function read(count: number): Uint8Array {
    done += count;
    if (done === total) showStatus();
    else if (performance.now() - shownAt > quietMs) {
      showStatus(`${typeText(value)}: ${Math.floor((100 * done) / total)}%`);
      shownAt = performance.now();
    }
    return value.read(count);
  }
  return { ...value, read };
}
