/** Builds hand-written programs with the runtime, and runs them. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runtimeFolder } from "../../compiler/driver/folders.ts";
import { linkExecutable, withDeviceHeaders } from "../../compiler/driver/link.ts";
import { readRuntimeFile } from "../../compiler/driver/runtime.ts";

export const scratch = mkdtempSync(join(tmpdir(), "kenaz-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const fixtures = join(import.meta.dirname, "fixtures");
const fixture = (name) => readFileSync(join(fixtures, name), "utf8");

const toolkits = [process.env.KENAZ_TEST_CUDA, process.env.CUDA_HOME, "/usr/local/cuda"].filter(Boolean);
const folderWith = (file, places) =>
  toolkits.flatMap((toolkit) => places.map((place) => join(toolkit, place))).find((at) => existsSync(join(at, file)));
export const includeFolderOf = (header) => folderWith(header, ["include", "targets/x86_64-linux/include"]);
const nvrtcFolder = folderWith("libnvrtc.so", ["lib", "lib64"]);

/** A reason to skip the tests that use the mock driver, or false. */
export const lacksCuda = !(nvrtcFolder && includeFolderOf("cuda.h")) && "needs NVRTC and cuda.h: set KENAZ_TEST_CUDA";

export function mockCuda() {
  const library = join(scratch, "libcuda.so.1");
  const includes = ["-I", includeFolderOf("cuda.h"), "-iquote", runtimeFolder];
  if (!existsSync(library)) {
    const source = join(fixtures, "mock-cuda.cc");
    execFileSync("c++", ["-std=c++17", "-w", "-shared", "-fPIC", ...includes, source, "-o", library]);
  }
  return { LD_LIBRARY_PATH: scratch, CUDA_HOME: join(nvrtcFolder, "..") };
}

let built = 0;

/** `kernels` follows `scalar.h`: in the device code, or on the C back end in the host code. */
export async function buildProgram(
  backend,
  { uses = "", kernels = fixture("kernels.h"), host = fixture("program.c") } = {},
) {
  const executable = join(scratch, `${backend}-${built++}`);
  const code = backend === "c" ? [readRuntimeFile("scalar.h"), kernels] : [withDeviceHeaders(kernels, backend)];
  const deviceCode = [uses, ...code].join("\n");
  const hostCode = backend === "c" ? deviceCode + host : host;
  await linkExecutable({ backend, hostCode, deviceCode, output: executable });
  const env = backend === "cuda" ? mockCuda() : {};

  function run(args, input = "", moreEnv = {}) {
    const options = { input, env: { ...process.env, ...env, ...moreEnv }, maxBuffer: 2 ** 28 };
    const { status, stdout, stderr } = spawnSync(executable, args, options);
    return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
  }
  return { executable, env, deviceCode, run };
}

/** A value in the binary data format. */
export function binaryValue(type, shape, elements) {
  const header = Buffer.from(`b\x02${String.fromCharCode(shape.length)}${type.padStart(4)}`, "latin1");
  return Buffer.concat([header, Buffer.from(BigInt64Array.from(shape, BigInt).buffer), Buffer.from(elements.buffer)]);
}

/** The elements of a binary value of one dimension. */
export const elementsOf = (bytes, ArrayType) => new ArrayType(Uint8Array.from(bytes.subarray(15)).buffer);

/** A seeded source of 64 random bits. */
export function randomBits(seed) {
  let state = BigInt(seed);
  const half = () => (state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n)) >> 32n;
  return () => (half() << 32n) | half();
}
