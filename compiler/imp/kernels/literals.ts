/** A small array of constants that only kernels read is written into their code, and needs no buffer or transfer. */
import { type Block, is, type Variable } from "../../core/ir.ts";
import { type Place, Uses } from "../../passes/uses.ts";

const mostElements = 64;

const isInKernel = (place: Place | undefined): boolean =>
  place !== undefined && (is(place.statement, "kernel") || isInKernel(place.parent));

export function embeddedLiterals(body: Block): Set<Variable> {
  const uses = new Uses(body);
  const isOnlyRead = (array: Variable): boolean =>
    uses.of(array).every((use) => {
      if (use && is(use.statement, "reshape")) return isOnlyRead(use.statement.results[0]);
      return use !== undefined && is(use.statement, "index") && isInKernel(use);
    });
  return new Set(
    uses.places.flatMap(({ statement }) => {
      if (!is(statement, "literal") || statement.operation.rows.length > mostElements) return [];
      const [array] = statement.results;
      // A static initialiser cannot call the functions that spell an f16 or an infinity.
      const isPlain = statement.operation.rows.every(
        (row) => row.kind === "constant" && Number.isFinite(Number(row.value)),
      );
      return isPlain && array.element !== "f16" && isOnlyRead(array) ? [array] : [];
    }),
  );
}
