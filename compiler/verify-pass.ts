/** The observer that verifies the IR. */
import type { Observer } from "./compile.ts";
import { verify } from "./core/verify.ts";

export const verifyPass: Observer = (pass, program) => {
  try {
    verify(program, pass.stage);
  } catch (cause) {
    throw new Error(`the IR is faulty after ${pass.name}: ${(cause as Error).message}`, { cause });
  }
};
