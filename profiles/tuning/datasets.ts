/** The entry points and inputs to tune for. */
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseSpecification, parseTests } from "../../compiler/testing/test-blocks.ts";
import { RunError } from "../failure.ts";
import { offerFromTest } from "../inputs.ts";
import type { Input } from "../run.ts";
import { checkSubject, type Subject } from "../subject.ts";
import type { TuneRequest } from "./shapes.ts";

export interface Dataset {
  readonly subject: Subject;
  /** By default the first that is offered. */
  readonly input?: Input;
  readonly label?: string;
}

function specification(file: string) {
  if (!existsSync(file)) throw new RunError("input", `There is no file ${file}.`);
  return parseSpecification(readFileSync(file));
}

/** Those given; or else every test case that is meant for timing; or else the input that a run would get. */
export function datasetsOf(request: TuneRequest, backend: string): Dataset[] {
  const { inputs = [], specificationFile, entry: only } = request;
  const subject = checkSubject(request);
  if (inputs.length > 0) return inputs.map((input) => ({ subject, input }));
  const unwanted = ["nobench", "notune", "disable", `no_${backend}`];
  const { cases } = specificationFile ? specification(specificationFile) : parseTests(subject.sources[0].text);
  const datasets = cases
    .filter(({ tags, expected }) => expected.kind !== "error" && !tags.some((tag) => unwanted.includes(tag)))
    .flatMap((test) =>
      test.entries
        .filter((entry) => entry === (only ?? entry))
        .flatMap((entry) =>
          offerFromTest(test, dirname(subject.path)).map((offer) => ({
            ...offer,
            subject: checkSubject({ ...request, entry }),
          })),
        ),
    );
  if (datasets.length > 0) return datasets;
  if (specificationFile) throw new RunError("input", `${specificationFile} has no input to tune with.`);
  return [{ subject }];
}
