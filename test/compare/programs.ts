/** Runs of real programs, with the kernels that the compiler plans for them and made-up times. */
import { compileProgram } from "../../compiler/compile.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { sampleRecording } from "../profiles/samples.ts";

export const path = "/p/a.fut";

/** A text stands for its own hash. */
export const texts = { text: (hash) => hash };

export const kernel = (description, totalUs = 10, fields = {}) => ({
  ...{ sources: [], strategy: "", identity: description.name, ...description },
  ...{ totalUs, launches: 1, blocks: 0, threads: 0, sharedBytes: 0, ...fields },
});

export const runOf = (text, kernels, fields = {}) => ({
  ...sampleRecording().run,
  ...{ id: 1, sources: [{ path, hash: text }], code: [], kernels, ...fields },
});

/** The C back end makes one version of each kernel, so all of them would be launched. */
export function planned(text, without = []) {
  const { map } = compileProgram(checkFile(path, { [path]: text }), "c", { passes: { without } });
  return runOf(
    text,
    map.kernels.map((description, at) => kernel(description, 100 - at)),
  );
}
