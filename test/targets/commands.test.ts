import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { quote } from "shlex";
import { command, environment, file, folder, kenaz } from "../cli/kenaz.ts";
import { lacksCuda } from "../runtime/harness.ts";
import { buildScale } from "../tracers/programs.ts";
import { childrenOf, lacksSlurm, lacksSshd, processesOf, startSlurm, startSshd, until, untilBusy } from "./servers.ts";

Object.assign(environment, { KENAZ_CEILINGS: "skip", TMPDIR: join(folder, "tmp") });
mkdirSync(environment.TMPDIR);

function succeed(args, options) {
  const { status, stdout, stderr } = kenaz(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}
const json = (args, options) => JSON.parse(succeed([...args, "--json"], options));
const latest = () => json(["report"]);

function start(args) {
  const child = spawn(command, args, { cwd: folder, env: environment, stdio: ["ignore", "ignore", "pipe"] });
  const errors = child.stderr.setEncoding("utf8").toArray();
  const ended = once(child, "exit").then(async ([status]) => ({ status, stderr: (await errors).join("") }));
  return { child, ended };
}

const odd = 'it\'s a "$(touch ran)" `x` é*';
const sums = file(`${odd}/sums.fut`, "def main (xs: []i32) (i: i64) = let ys = scan (+) 0 xs in (ys, ys[i])");
const endless = file(
  "endless.fut",
  "def main (n: i32) = map (\\y -> loop x = y + n while x != 0 do (x * 3) | 1) [1, 2]",
);
const spin = (target) => start(["profile", endless, "--values=1", "--backend=c", "--target", target]);

describe("remote targets", { skip: lacksSshd }, async () => {
  const server = await startSshd({ hidden: [folder] });
  const add = (name, ...options) => succeed(["target", "add", name, "box", "--ssh", server.options, ...options]);
  const isIdle = () => processesOf(server.store).length === 0 && readdirSync(server.scratch).length === 0;
  const onBox = ["--target=box", "--runs=2"];

  test("one is added only if programs can run on it", () => {
    assert.match(add("box"), /^c .* cpu/m);
    const refusal = (...args) => kenaz(["target", "add", "--ssh", server.options, ...args]).stderr;
    assert.match(refusal("--setup", "export CC=no-such-cc", "bad", "box"), /C compiler failed on bad[^]*no-such-cc/);
    assert.match(refusal("--", "bad", "-oProxyCommand=x"), /A host is written as ssh takes it/);
    assert.match(refusal("local", "box"), /is this machine's/);
    assert.deepEqual(
      json(["target", "list"]).map(({ name }) => name),
      ["box"],
    );
    assert.match(kenaz(["profile", sums, "--target=gpu"]).stderr, /no target "gpu". These are known: local, box/);
  });

  test("a run gives what a local one does, and a second sends nothing", () => {
    const input = file(`${odd}/line\nbreak.in`, "[1, 2, 3] 2i64");
    const profile = (...options) => json(["profile", sums, "--input", input, "--backend=c", ...options]);
    const [here, there] = [profile("--runs=2"), profile(...onBox)];
    const essence = (run) => [run.status, run.resultHash, run.results, run.kernels.map(({ name }) => name).sort()];
    assert.deepEqual(essence(there), essence(here));
    assert.deepEqual([there.device, there.target.name, there.samplesUs.length], [`${here.device} @ box`, "box", 2]);

    const files = join(server.store, "files");
    const kept = () => readdirSync(files).map((name) => [name, statSync(join(files, name)).ino]);
    const before = kept();
    const again = profile(...onBox);
    assert.deepEqual(kept(), before);
    assert.ok(existsSync(join(files, again.inputHash)));
    assert.deepEqual(json(["compare", `${there.id}`]).differences, []);
    assert.deepEqual(json(["compare", `${here.id}`]).differences, ["device"]);
    assert.equal(existsSync(join(server.home, "ran")), false);
  });

  test("a kernel whose scalar is no size gives what it does here", () => {
    const text = "kernel void scale(global float *xs, float by) { xs[get_global_id(0)] *= by; }";
    const resultOn = (target) => json(["profile", file("by.cl", text), "--set=by=3", "--runs=1", target]).resultHash;
    assert.equal(resultOn("--target=box"), resultOn("--target=local"));
  });

  test("a failed check is reported at its place in the source", () => {
    const { status, stderr } = kenaz(["profile", sums, "--values=[1] 5i64", "--backend=c", ...onBox]);
    assert.match(stderr, /Index \[5\] out of bounds[^]*sums\.fut:1:/);
    assert.deepEqual([status, latest().status], [1, "crashed"]);
  });

  const endings = {
    "Ctrl+C": [(child) => child.kill("SIGINT"), "cancelled"],
    "a lost connection": [() => childrenOf(server.pid).forEach((pid) => process.kill(pid, "SIGKILL")), "disconnected"],
  };
  for (const [name, [end, status]] of Object.entries(endings)) {
    test(`${name} ends the remote process, and leaves a run marked so`, async () => {
      const { child, ended } = spin("box");
      await untilBusy(server.store);
      end(child);
      assert.notEqual((await ended).status, 0);
      const run = latest();
      assert.deepEqual([run.status, run.failure.kind], [status, status]);
      await until(isIdle, "nothing is left on the host");
    });
  }

  test("large results that are the same as before are not fetched again", () => {
    const counting = file("counting.fut", "def main (n: i64) = iota n");
    const hashOf = (n, target) =>
      json(["profile", counting, `--values=${n}i64`, "--backend=c", "--runs=1", target]).resultHash;
    const results = join(environment.XDG_CACHE_HOME, "kenaz/results");
    const kept = () => readdirSync(results).map((name) => statSync(join(results, name)).ino);
    const [expected, first, before] = [hashOf(2e6, "--target=local"), hashOf(2e6, "--target=box"), kept()];
    assert.deepEqual([first, hashOf(2e6, "--target=box"), kept(), before.length], [expected, expected, before, 1]);
  });

  test("killing Kenaz ends the remote process", async () => {
    const { child } = spin("box");
    await untilBusy(server.store);
    child.kill("SIGKILL");
    await until(isIdle, "nothing is left on the host");
  });

  test("a trace sends the program, its files and its input, and gives its output and status", () => {
    buildScale(join(folder, "scale"));
    const script = 'printf "<%s>" "$@"; cat - "$0"; exec ./scale fail';
    const note = file(`${odd}/note`, "noted\n");
    const words = ["--target=box", "--send=scale", "--send", note, "--json", "-o", "traced.json", "sh", "-c", script];
    const line = `echo piped | ${[command, "trace", ...words, note, odd, "", "a\nb"].map(quote).join(" ")}; echo $?`;
    const printed = execFileSync("sh", ["-c", line], { cwd: folder, env: environment, encoding: "utf8" });
    assert.equal(printed, `<${odd}><><a\nb>piped\nnoted\n40\n7\n`);
    const run = JSON.parse(readFileSync(join(folder, "traced.json"), "utf8"));
    assert.deepEqual(
      [run.kernels.map(({ name, launches }) => [name, launches]), run.target.name],
      [[["twice", 3]], "box"],
    );

    assert.equal(kenaz(["trace", "--target=box", "./scale", "crash"]).status, 134);
    assert.match(latest().failure.message, /SIGABRT/);
    assert.match(kenaz(["trace", "--target=box", "--cwd=~", "./scale"]).stderr, /There is no program ".\/scale"/);
  });

  test("a trace whose connection is lost leaves a run marked so", async () => {
    const marker = join(server.home, "begun");
    const { ended } = start([
      "trace",
      "--target=box",
      "sh",
      "-c",
      'echo $$ > "$0.new"; mv "$0.new" "$0"; exec sleep 1000',
      marker,
    ]);
    await until(() => existsSync(marker), "it has begun");
    endings["a lost connection"][0]();
    assert.match((await ended).stderr, /The connection to box was lost/);
    assert.equal(latest().status, "disconnected");
    await until(() => !existsSync(`/proc/${Number(readFileSync(marker))}/cwd`), "it has ended");
  });

  test("tuning measures there, and writes its file here", () => {
    const executable = `#!/bin/sh
      [ "$1" = --print-params ] && exec echo 'fast (threshold)'
      [ "$SSH_CONNECTION" ] && case "$*" in *fast=1\\ * | *fast=1) us=300 ;; *) us=900 ;; esac
      while [ "$1" != -t ]; do shift; done
      echo "$us" > "$2"; cat`;
    file("tuned", executable);
    const program = file("tuned.fut", "def main (x: i32) = x");
    const { inputs } = json(["autotune", program, "--backend=c", "--skip-compilation", "--values=1", ...onBox]);
    assert.deepEqual([inputs[0].defaultUs, inputs[0].tunedUs], [900, 300]);
    assert.equal(readFileSync(join(folder, "tuned.fut.tuning"), "utf8"), "fast=1\n");
  });

  describe("with a CUDA driver and no NVRTC", { skip: lacksCuda }, () => {
    const runner = join(import.meta.dirname, "../runners/emulated-cuda");

    test("kernels are compiled on this machine", () => {
      const emulated = execFileSync(runner, ["printenv", "CUDA_HOME"], { encoding: "utf8" }).trim();
      const driver = join(server.home, "driver");
      mkdirSync(driver);
      execFileSync("cp", [join(emulated, "lib/libcuda.so.1"), driver]);
      assert.match(add("gpu", "--setup", `export LD_LIBRARY_PATH=${quote(driver)}`), /^cuda +Mock/m);
      const run = json(["profile", sums, "--values=[1, 2, 3] 1i64", "--target=gpu", "--runs=1"], {
        env: { CUDA_HOME: emulated },
      });
      assert.deepEqual([run.backend, run.results.map(({ text }) => text)], ["cuda", ["[1i32, 3i32, 6i32]", "3i32"]]);
      assert.equal(run.tags?.includes("local-ptx") ?? false, !existsSync("/usr/local/cuda/lib64/libnvrtc.so"));
    });

    test("the real NVRTC does that with no driver", () => {
      succeed(["cuda", endless]);
      const env = { CUDA_HOME: process.env.KENAZ_TEST_CUDA ?? process.env.CUDA_HOME };
      const dump = (wanted) =>
        execFileSync("./endless", [`--compile-for=${wanted}`, "--dump-ptx=k"], { cwd: folder, env, stdio: "pipe" });
      dump("80,13.0");
      assert.match(readFileSync(join(folder, "k"), "utf8"), /^\.target sm_80$[^]*\.entry main_/m);
      assert.equal(readFileSync(join(folder, "k.cubin"), "latin1").slice(1, 4), "ELF");
      assert.throws(() => dump("80,10.2"), /NVRTC .* was not found/);
    });
  });

  describe("through Slurm", { skip: lacksSlurm }, async () => {
    const slurm = await startSlurm();
    const untilJobs = (...states) => until(() => `${slurm.jobs()}` === `${states}`, `the jobs are [${states}]`);
    const addCluster = (name, options) => add(name, `--slurm=${options}`, "--setup", slurm.setup);

    test("a run happens in an allocation, which is then given up", async () => {
      addCluster("cluster", "--time=5");
      const profile = (target) =>
        json(["profile", sums, "--random=[300000]i32 7i64", "--backend=c", "--runs=1", "--target", target]);
      assert.equal(profile("cluster").resultHash, profile("local").resultHash);
      assert.match(kenaz(["trace", "--target=cluster", "printenv", "SLURM_JOB_NAME"]).stdout, /^kenaz$/m);
      await untilJobs();
      const refused = kenaz([
        "target",
        "add",
        "bad",
        "box",
        "--ssh",
        server.options,
        "--slurm=-p none",
        "--setup",
        slurm.setup,
      ]);
      assert.match(refused.stderr, /Cannot reach bad[^]*invalid partition/i);
    });

    test("a matrix is spread over jobs and hosts, with each row and each sweep on one", async () => {
      addCluster("pair", "--time=5");
      const inputs = ["[n]i32 0i64", "[n]i32 1i64", "[n]i32 2i64"].map((shapes) => `--random=${shapes}`);
      const options = ["--backend=c,multicore", "--sizes=8,16", "--runs=1", "--target=pair,box", "--jobs=2"];
      const { cells, places, measured } = json(["matrix", sums, ...inputs, ...options]);
      assert.equal(measured, 12);
      for (const [row, line] of cells.entries()) {
        assert.equal(places[row], places[row ^ 1]);
        assert.deepEqual(
          line.map(({ run }) => run.device.split(" @ ")[1]),
          line.map(() => places[row].split(" ")[0]),
        );
      }
      await untilJobs();
    });

    test("a job is given up while it waits, and one that Slurm ends leaves a run marked so", async () => {
      addCluster("whole", "--exclusive");
      const running = spin("whole");
      await untilBusy(server.store);
      const waiting = spin("whole");
      await untilJobs("PENDING", "RUNNING");
      waiting.child.kill("SIGKILL");
      await untilJobs("RUNNING");
      slurm.ask("scancel", "--name=kenaz");
      assert.match((await running.ended).stderr, /The connection to whole was lost/);
      assert.equal(latest().status, "disconnected");
      await Promise.all([untilJobs(), until(() => processesOf(server.store).length === 0, "the program has ended")]);
    });
  });
});
