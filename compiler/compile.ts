/** From a checked program to generated code and its program map. */
import type { ProgramMap } from "./program-map.ts";

export interface Compiled {
  /** C that includes `kenaz.h` and `scalar.h`, and defines `kz_the_program`. */
  readonly hostCode: string;
  /** OpenCL C or CUDA, to follow the text of `scalar.h` and `kernel.h`. Empty on the C back end. */
  readonly deviceCode: string;
  readonly map: ProgramMap;
}
