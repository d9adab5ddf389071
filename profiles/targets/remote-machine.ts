/** A machine at the far end of a connection. */
import { devicesIn, emptyProgram, listDevices, type Device } from "../../compiler/driver/devices.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { RunError } from "../failure.ts";
import type { Host } from "./host.ts";
import { missesNvrtc, sendKernels } from "./local-ptx.ts";
import type { Launch, Machine } from "./machine.ts";
import { buildRecipe, readRecipe, writeRecipe } from "./recipes.ts";
import { launchOn } from "./remote-launch.ts";
import { traceOn } from "./remote-trace.ts";
import { sh } from "./shell.ts";

export function remoteMachine(host: Host): Machine {
  const { name, connection } = host;
  const listings = new Map<Backend, Promise<Device[]>>();
  let hostName = "";
  /** Found out by trying, since asking first would start the driver once more for every host that has it. */
  let lacksNvrtc = false;

  async function askForDevices(backend: Backend): Promise<Device[]> {
    const executable = await buildRecipe(host, { backend, hostCode: emptyProgram, deviceCode: "" });
    const options = backend === "cuda" && lacksNvrtc ? ["--load-ptx="] : [];
    const script = sh`timeout 30 ${executable} --list-devices=json ${options}`;
    const { status, sections, errors } = await connection.ask(script, host.control.signal);
    if (status === 0) return devicesIn(sections.join(""));
    if (options.length > 0 || !missesNvrtc(errors)) throw new RunError("device", errors.replace(/^.*?Error: /s, ""));
    lacksNvrtc = true;
    return askForDevices(backend);
  }

  const devicesOf = (backend: Backend) =>
    listings.get(backend) ?? listings.set(backend, askForDevices(backend)).get(backend)!;

  /** Gives the host's executable and its arguments. One that is not a recipe goes as it is. */
  async function install(executable: string, args: readonly string[] = []) {
    ({ hostName } = await host.facts);
    const recipe = readRecipe(executable);
    const path = await (recipe ? buildRecipe(host, recipe) : host.send(executable));
    const compiles = recipe?.backend === "cuda" && !args.some((word) => word.startsWith("--load-ptx"));
    const kernels = compiles && lacksNvrtc ? await sendKernels(host, recipe.deviceCode, await devicesOf("cuda")) : [];
    return { path, args: [...args, ...kernels], needsNvrtc: compiles && !lacksNvrtc };
  }

  async function launch(options: Launch): ReturnType<Machine["launch"]> {
    const { path, args, needsNvrtc } = await install(options.executable, options.args);
    const exit = await launchOn(host, path, { ...options, args });
    if (!needsNvrtc || !missesNvrtc(Buffer.from(exit.stderr.bytes).toString())) return exit;
    lacksNvrtc = true;
    return launch(options);
  }

  return {
    target: name,
    ready: () => host.facts,
    launch,
    async link(options) {
      await buildRecipe(host, writeRecipe(options));
    },
    async runTraced(command, settings, control) {
      ({ hostName } = await host.facts);
      const own = command.files && (await install(command.program, command.args));
      return traceOn(
        host,
        own?.path ?? command.program,
        { ...command, args: own?.args ?? command.args },
        settings,
        control,
      );
    },
    async listDevices(wanted) {
      const listing = await listDevices(wanted, devicesOf);
      if (listing.devices.length === 0 || host.control.signal?.aborted) listings.clear();
      host.control.signal?.throwIfAborted();
      connection.loss.throwIfAborted();
      return listing;
    },
    sign: (run) => ({
      ...run,
      device: `${run.device} @ ${name}`.trim(),
      target: { name, host: hostName },
      ...(lacksNvrtc && run.origin === "compiled" && run.backend === "cuda" && { tags: ["local-ptx"] }),
    }),
  };
}
