/**
 * What runs of very many events cost to store, open and pan. It needs the built app.
 *
 *   xvfb-run -a -s "-screen 0 1600x1000x24" node --stack-size=7000 test/benchmarks/events.ts [EVENTS...]
 */
import { createReadStream, readFileSync, statSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { EventDecoder } from "../../native/events.ts";
import { Collector } from "../../profiles/collector.ts";
import { quartiles } from "../../profiles/statistics.ts";
import { openStore } from "../../profiles/store.ts";
import { launchApp, storeIn } from "../app/launch.ts";
import { patience, record } from "./figures.ts";

const path = join(import.meta.dirname, "events.fut");
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e6, 1e7];
const eventsPerRound = 6;
const frames = 240;

/** From the bytes that the program wrote to a committed run. */
async function store(folder, count) {
  const [executable, stream] = ["program", "events"].map((name) => join(folder, name));
  const { map } = await buildExecutable({ path, backend: "c", output: executable });
  const env = { KENAZ_EVENTS: "3", KENAZ_REPETITIONS: "t" };
  execFileSync("sh", ["-c", '"$0" -n 3>"$1"', executable, stream], {
    env,
    input: `${Math.ceil(count / eventsPerRound)}`,
  });

  const runs = openStore(storeIn(folder));
  const started = performance.now();
  const [decoder, collector] = [new EventDecoder(), new Collector({ map })];
  for await (const chunk of createReadStream(stream, { highWaterMark: 2 ** 20 })) {
    const batch = decoder.decode(chunk);
    if (batch) collector.add(batch);
  }
  const recording = collector.recording({ path, origin: "compiled", entry: "main" });
  runs.add({ ...recording, sources: [{ path, text: readFileSync(path, "utf8") }] });
  runs.close();
  return {
    events: recording.run.trace.eventCount,
    "stored in (ms)": Math.round(performance.now() - started),
    "store (MB)": statSync(storeIn(folder)).size / 1e6,
  };
}

/** Runs in the page. Pans by a step in each frame, and gives the work of each and the time between them. */
async function pan(frames) {
  const canvas = document.querySelector("canvas");
  const [workMs, intervalsMs] = [[], []];
  for (let frame = 0, last; frame < frames; frame++) {
    const now = await new Promise(requestAnimationFrame);
    const started = performance.now();
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaX: frame % 120 < 60 ? 20 : -20, bubbles: true }));
    // The timer fires once the frame has been laid out and painted.
    await new Promise((resolve) => setTimeout(resolve));
    workMs.push(performance.now() - started);
    if (last) intervalsMs.push(now - last);
    last = now;
  }
  return { workMs, intervalsMs };
}

/** Pages that the app's processes share count once. */
async function megabytes({ electron }) {
  const ids = await electron.evaluate(({ app }) => app.getAppMetrics().map(({ pid }) => pid));
  const kilobytes = ids.map((id) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))[1]));
  return Math.round((1024 * kilobytes.reduce((sum, each) => sum + each)) / 1e6);
}

async function view(folder) {
  const app = await launchApp(folder, [path]);
  const { page } = app;
  await app.resize(1480, 924);
  await page.getByRole("status").getByText("Run #1").waitFor();
  await page.getByRole("combobox", { name: "Device" }).and(page.locator(":enabled")).waitFor();
  const before = await megabytes(app);
  const openMs = await page.getByRole("tab", { name: "Timeline" }).evaluate(async (tab) => {
    const started = performance.now();
    tab.click();
    while (!document.querySelector("canvas[data-is-drawn=true]")) await new Promise(requestAnimationFrame);
    return performance.now() - started;
  });

  const figures = { "opened in (ms)": Math.round(openMs) };
  await page.locator("canvas").hover();
  // Four times closer, where every pixel is still crowded, and then until single events show.
  for (const [name, deltaY] of Object.entries({ far: -490, near: -2600 })) {
    await page.mouse.wheel(0, deltaY);
    const { workMs, intervalsMs } = await page.evaluate(pan, frames);
    const sorted = workMs.toSorted((a, b) => a - b);
    figures[`frame, ${name}: median (ms)`] = Number(quartiles(workMs).median.toFixed(1));
    figures[`frame, ${name}: 95% (ms)`] = Number(sorted[Math.floor(0.95 * frames)].toFixed(1));
    figures[`frames a second, ${name}`] = Math.round((1000 * intervalsMs.length) / intervalsMs.reduce((a, b) => a + b));
  }
  const memory = { "app before (MB)": before, "app after (MB)": await megabytes(app) };
  await app.electron.close();
  return { ...figures, ...memory };
}

const rows = {};
for (const count of counts) {
  const figures = await withScratchFolder(async (folder) => ({
    ...(await store(folder, count)),
    ...(await view(folder)),
  }));
  const input = `${count.toLocaleString("en")} events`;
  record("Storing a run", input, figures["stored in (ms)"], patience.pause);
  record("App: opening the timeline", input, figures["opened in (ms)"], patience.pause);
  for (const zoom of ["far", "near"])
    record(`App: a frame of panning, ${zoom}`, input, figures[`frame, ${zoom}: 95% (ms)`], patience.frame);
  for (const [name, figure] of Object.entries(figures)) (rows[name] ??= {})[count.toLocaleString("en")] = figure;
}
console.table(rows);
