/** Parts a stream of any bytes at the lines that begin with a mark, which is too random to be among them by chance. */

export interface MarkedListener {
  readonly onBytes: (bytes: Buffer) => void;
  /** The rest of a mark's line. */
  readonly onMark: (text: string) => void;
}

/** Gives the function that takes chunks, cut anywhere. The mark's first character must not recur in it. */
export function splitAtMarks(mark: string, { onBytes, onMark }: MarkedListener): (chunk: Buffer) => void {
  let held: Buffer = Buffer.alloc(0);

  /** Where a mark begins, though its end may not have come. */
  function startOfMark(): number {
    const whole = held.indexOf(mark);
    if (whole >= 0) return whole;
    const tail = held.toString("latin1", Math.max(0, held.length - mark.length));
    const begun = tail.slice(tail.lastIndexOf(mark[0]));
    return held.length - (mark.startsWith(begun) ? begun.length : 0);
  }

  return (chunk) => {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (;;) {
      const start = startOfMark();
      if (start > 0) onBytes(held.subarray(0, start));
      const end = held.indexOf("\n", start);
      const text = held.toString("latin1", start + mark.length, end);
      held = held.subarray(end < 0 ? start : end + 1);
      if (end < 0) return;
      onMark(text);
    }
  };
}
