/** Spells out a request as rows and columns, and refuses what could not run before anything has. */
import { resolve } from "node:path";
import { chooseTarget } from "../devices.ts";
import { RunError } from "../failure.ts";
import { describeInput } from "../inputs.ts";
import type { Settings } from "../languages/shapes.ts";
import type { Input, RunRequest } from "../run.ts";
import type { Store } from "../store.ts";
import { backendFor, firstOffer, labelOf, loadSubject, type Subject } from "../subject.ts";
import { withMachine } from "../targets/machine.ts";
import { findTarget } from "../targets/registry.ts";
import { localName } from "../targets/shapes.ts";
import { findToolchain } from "../toolchains/registry.ts";
import type { Control } from "../trial.ts";
import { describeSettings, parseSweep } from "./settings.ts";
import type { MatrixColumn, MatrixPlan, MatrixRequest, MatrixRow } from "./shapes.ts";
import { parseSizes, shapesAt, sweptShapes } from "./sweep.ts";

const mostCells = 10_000;

const distinct = <Item>(items: readonly Item[]) => [...new Map(items.map((it) => [JSON.stringify(it), it])).values()];

export async function planMatrix(request: MatrixRequest, store: Store, control: Control = {}): Promise<MatrixPlan> {
  const sizes = request.sizes?.trim() ? parseSizes(request.sizes) : undefined;
  const points = request.sweep?.trim() ? parseSweep(request.sweep) : undefined;
  if (points && request.programs.length > 1) throw new RunError("input", "A sweep of settings takes one program.");
  const [subjects, rows]: [Subject[], MatrixRow[]] = [[], []];
  for (const { path, entry, inputs } of request.programs) {
    const subject = await loadSubject({
      path,
      entry,
      unsaved: request.unsaved,
      settings: { ...request.settings, ...points?.[0] },
    });
    if (subject.written && sizes)
      throw new RunError("input", "Only Futhark has sizes to sweep. Sweep a parameter, as in n=1e3..1e6x10.");
    const own = subject.written
      ? writtenRows(subject, Array.isArray(inputs) ? inputs : [], points)
      : inputsOf(subject, inputs, sizes !== undefined).flatMap((input) => rowsOf(subject, input, sizes));
    subjects.push(subject);
    rows.push(...own);
  }
  const [backend, another] = new Set(subjects.map((subject) => backendFor(subject, {})).filter(Boolean));
  const wanted = request.devices?.length ? request.devices : [{}];
  const devices = wanted.map((device) => ({ ...device, backend: device.backend ?? (another ? undefined : backend) }));
  const targets = connectionsOf(request);
  const columns = await columnsOf({ ...request, devices, targets }, store, control);
  const texts = Object.fromEntries(subjects.flatMap(({ sources }) => sources.map(({ path, text }) => [path, text])));
  if (rows.length === 0) throw new RunError("input", "A matrix needs a program.");
  if (rows.length * columns.length > mostCells) {
    throw new RunError("input", `That is ${rows.length * columns.length} runs, and a matrix has at most ${mostCells}.`);
  }
  return {
    rows: distinct(rows),
    columns,
    targets,
    texts,
    settings: request.settings,
    repetitions: request.repetitions,
  };
}

function writtenRows(subject: Subject, inputs: readonly Input[], points: readonly Settings[] | undefined): MatrixRow[] {
  const [{ label }] = subject.offers;
  const rows =
    inputs.length > 0
      ? inputs.flatMap((input) => rowsOf(subject, input, undefined))
      : [{ path: subject.path, entry: subject.entry.name, label }];
  if (!points) return rows;
  return points.flatMap((settings) =>
    rows.map((row) => ({
      ...row,
      settings,
      label: describeSettings(settings) + (inputs.length > 0 ? `, ${row.label}` : ""),
    })),
  );
}

function inputsOf(
  subject: Subject,
  wanted: MatrixRequest["programs"][number]["inputs"],
  isSweep: boolean,
): readonly Input[] {
  if (Array.isArray(wanted) && wanted.length > 0) return wanted as readonly Input[];
  const usable = subject.offers.filter(({ input }) => !isSweep || input.kind === "random");
  const tests = wanted === "tests" ? usable.filter(({ origin, isNobench }) => origin === "test" && !isNobench) : [];
  return tests.length > 0 ? tests.map(({ input }) => input) : [usable.at(0)?.input ?? firstOffer(subject)];
}

function rowsOf(subject: Subject, given: Input, sizes: readonly number[] | undefined): MatrixRow[] {
  const program = { path: subject.path, entry: subject.entry.name };
  if (given.kind === "file" && given.path === "/dev/stdin") {
    throw new RunError("input", "A matrix cannot take standard input, which it could not read again to resume.");
  }
  if (!sizes) {
    const input = given.kind === "file" ? { ...given, path: resolve(given.path) } : given;
    return [{ ...program, input, label: labelOf(subject, input) }];
  }
  if (given.kind !== "random") {
    throw new RunError("input", `A sweep needs random input, such as [n]f32, and not ${describeInput(given)}.`);
  }
  const shapes = sweptShapes(given.shapes);
  return sizes.map((size) => {
    const input = { ...given, shapes: shapesAt(shapes, size) };
    return { ...program, input, label: describeInput(input), sweep: { shapes, size } };
  });
}

function connectionsOf({ targets = [], jobs }: MatrixRequest): string[] | undefined {
  const isCluster = (name: string) => name !== localName && findTarget(name).slurm !== undefined;
  const clusters = targets.filter(isCluster);
  if (jobs !== undefined && clusters.length === 0)
    throw new RunError("input", "Only a Slurm target can have several jobs.");
  const names = distinct(targets).flatMap((name) =>
    Array<string>(clusters.includes(name) ? (jobs ?? 1) : 1).fill(name),
  );
  return names.length > 0 ? names : undefined;
}

/** The first target says which back end is best. A device's number holds only there, so others choose as it was asked. */
function placeOf(wanted: Pick<RunRequest, "backend" | "device">, targets: readonly string[], control: Control) {
  return withMachine(wanted.backend ? undefined : targets.at(0), control, async (machine) => {
    const { backend, selector } = await chooseTarget(wanted, machine);
    return targets.length > 1 ? chooseTarget({ ...wanted, backend }) : { backend, selector };
  });
}

async function columnsOf(
  { toolchains = [], devices = [], targets = [] }: MatrixRequest,
  store: Store,
  control: Control,
): Promise<MatrixColumn[]> {
  const names = distinct(
    (toolchains.length > 0 ? toolchains : [undefined]).map((name) => findToolchain(store, name).name),
  );
  const chosen = await Promise.all(devices.map((it) => placeOf(it, targets, control)));
  const places = distinct(chosen.map(({ backend, selector }) => ({ backend, selector })));
  return places.flatMap(({ backend, selector }) =>
    names.map((toolchain) => {
      const isShared = places.filter((other) => other.backend === backend).length > 1;
      const parts = [
        (names.length > 1 || places.length === 1) && toolchain,
        places.length > 1 && backend,
        isShared && selector,
      ];
      return { label: parts.filter(Boolean).join(" "), toolchain, backend, selector };
    }),
  );
}
