import { openStore } from "../../profiles/store.ts";
import { recordedRun, recordedRunNames } from "../fixtures/recorded-runs.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

test("every view of a run passes axe-core in both themes, and no two commands share their keys", async ({ kenaz }) => {
  const store = openStore(storeIn(kenaz.folder));
  for (const name of recordedRunNames().slice(0, 2)) store.add(recordedRun(name));
  store.close();
  await kenaz.start();
  const { page } = kenaz;
  await kenaz.runs.first().click();
  await expect(kenaz.status).toContainText("Run #2");
  await kenaz.expectAccessible();

  const tabs = page.getByRole("tablist", { name: "Views", exact: true }).getByRole("tab");
  await tabs.first().focus();
  for (const tab of (await tabs.all()).slice(1)) {
    await page.keyboard.press("ArrowRight");
    await expect(tab).toHaveAttribute("aria-selected", "true");
    await test.step(await tab.innerText(), () => kenaz.expectAccessible("#panel"));
  }

  const { value: entries } = await page.evaluate(() => window.kenaz.request("menuEntries", []));
  const keys = entries.flatMap(({ keys }) => keys?.split("+").sort().join("+") ?? []);
  expect(keys.length).toBeGreaterThan(30);
  expect(keys.filter((key, position) => keys.indexOf(key) !== position)).toEqual([]);
});
