/**
 * The one way in for a program that is not Futhark. It becomes a subject like any other, which knows how to build itself
 * and make its input, so recording, matrices, checks and captures need know no more of it.
 */
import { basename, resolve } from "node:path";
import type { Backend } from "../../compiler/program-map.ts";
import { RunError } from "../failure.ts";
import { languageNames, type WrittenLanguage } from "../language-text.ts";
import type { Failure, Input } from "../run.ts";
import type { PreparedInput, Subject, SubjectRequest } from "../subject.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import type { Definition } from "../toolchains/registry.ts";
import type { Command } from "../trace/request.ts";
import type { Executable } from "../trial.ts";
import { requireTrustedForm } from "./compilers.ts";
import { readForm } from "./form-file.ts";
import { kernelSubject } from "./kernel-file.ts";
import { readProgram } from "./reading.ts";
import { wholeSubject } from "./whole-program.ts";

export interface Built extends Executable {
  /** Runs it once and unmeasured. A kernel's command takes the options of any executable of Kenaz's. */
  readonly once: (input: PreparedInput) => Command;
  /** Puts the failure of such a process in the program's terms. Throws one that says it never began. */
  readonly explain?: (failure: Failure) => Failure;
}

export interface Written {
  readonly language: WrittenLanguage;
  readonly backends: readonly Backend[];
  /** It runs from its own `main`, which may do anything, so by default it is run only once. */
  readonly isWhole: boolean;
  readonly build: (toolchain: Definition, request: BuildRequest) => Promise<Built>;
  readonly prepareInput: (
    given: Input | undefined,
    scratchPath: string,
    signal?: AbortSignal,
  ) => Promise<PreparedInput>;
}

const backendNames = { cuda: "CUDA", opencl: "OpenCL", multicore: "multicore", c: "C" };

export function writtenSubject(request: SubjectRequest): Subject {
  if ((request.kernels ?? request.passes) !== undefined)
    throw new RunError("input", "Only a Futhark program has generated kernels or passes to change.");
  const path = resolve(request.path);
  const reading = readProgram(path, readForm(path, request.unsaved), request.unsaved, request.settings);
  requireTrustedForm(reading);
  const { language, backends, isWhole } = reading;
  const { build, prepareInput, ...subject } = isWhole ? wholeSubject(reading) : kernelSubject(reading, request.entry);

  async function buildFor(toolchain: Definition, wanted: BuildRequest): Promise<Built> {
    if (!backends.includes(wanted.target.backend)) {
      const names = new Intl.ListFormat("en", { type: "disjunction" }).format(backends.map((it) => backendNames[it]));
      throw new RunError(
        "device",
        `${basename(path)} is ${languageNames[language]}, and runs only on the ${names} back end.`,
      );
    }
    const built = await build(toolchain, wanted);
    return {
      ...built,
      async profile(...given) {
        const recording = await built.profile(...given);
        return { ...recording, run: { ...recording.run, language } };
      },
    };
  }
  return { ...subject, written: { language, backends, isWhole, prepareInput, build: buildFor } };
}
