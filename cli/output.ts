/** Standard output, for more data than fits in memory. */
import { constants } from "node:os";

/** Writes each piece before it asks for the next. If the reader leaves, it stops, with the status of a closed pipe. */
export async function writePieces(pieces: Iterable<string | Uint8Array>): Promise<void> {
  for (const piece of pieces) {
    const error = await new Promise((resolve) => process.stdout.write(piece, resolve));
    if (!error) continue;
    if ((error as NodeJS.ErrnoException).code === "EPIPE") process.exitCode = 128 + constants.signals.SIGPIPE;
    return;
  }
}

/** Joins lines into pieces that are worth a write. */
export function* inPieces(lines: Iterable<string>): Generator<string> {
  let piece = "";
  for (const line of lines) {
    piece += `${line}\n`;
    if (piece.length < 2 ** 16) continue;
    yield piece;
    piece = "";
  }
  if (piece) yield piece;
}
