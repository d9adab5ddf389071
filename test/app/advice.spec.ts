/** What only a GPU's run has: advice, resources, ceilings, counters and cautions. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../../profiles/store.ts";
import { adviceFolder, adviceRuns } from "../costs/advice-runs.ts";
import { EventPacker } from "../../profiles/event-table.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

test("advice leads to its line and its kernel, whose details say why", async ({ kenaz }) => {
  const { slow } = adviceRuns.occupancy;
  const [{ name, resources }] = slow.kernels;
  const counted = {
    launches: 1,
    durationUs: 1,
    dramReadBytes: 2e6,
    dramWrittenBytes: 0,
    l1HitRate: 0,
    l2HitRate: 0.25,
  };
  const counters = { kernels: { [name]: { ...counted, achievedOccupancy: 0.12, stalls: [] } } };
  const store = openStore(storeIn(kenaz.folder));
  store.add({
    run: { ...slow, counters, conditions: { ...slow.conditions, otherProcesses: 2 } },
    sources: [{ path: slow.path, text: readFileSync(join(adviceFolder, "occupancy.fut"), "utf8") }],
    ...{ code: [], map: { entryPoints: [], kernels: [], sites: [], remarks: [] }, events: new EventPacker().packed },
  });
  store.close();

  await kenaz.start(kenaz.write("other.fut", "def main = 1i32"));
  const { page } = kenaz;
  const choose = (name) => page.getByRole("radio", { name, exact: true }).click();
  await kenaz.runs.click();
  await kenaz.showTab("Advice 1");
  await expect(kenaz.panel.getByRole("note")).toContainText("shared with 2 other processes");
  const advice = page.getByRole("listbox", { name: "Advice" }).getByRole("option");
  await expect(advice).toContainText(new RegExp(`saves up to.*Low occupancy.*${resources.registers} registers`));
  await advice.click();
  await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("map (");
  await kenaz.expectAccessible("#panel");

  await kenaz.showTab("Kernels");
  await choose("Launch");
  await expect(kenaz.rows("Kernels").and(page.locator("[aria-selected=true]"))).toContainText(/12\.5%\s*registers/);
  await choose("Roofline");
  await expect(page.getByRole("figure", { name: "Roofline" })).toContainText(/TB\/s.*f32 [\d.]+ TFLOP\/s/);
  await choose("Flame");
  await kenaz.expectAccessible("#panel");
  await choose("Details");
  await expect(page.getByRole("article", { name: "Kernel details" })).toContainText(/L2 hits\s*25\.0%/);
  await kenaz.expectAccessible("#panel");
});
