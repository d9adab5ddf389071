/** The kernel table, its charts, and the costs in the gutter, on a run made here. */
import { expect, test } from "./session.ts";

const program = `def heavy (x: f32) = loop x for _i < 50 do f32.sqrt x + 1

def main (xs: []f32) =
  let smooth = iterate 8 (\\ys -> map2 (+) ys (rotate 1 ys)) xs
  let roots = map heavy smooth
  in f32.sum roots
`;

test("every view of the kernels shares one selection", async ({ kenaz }) => {
  // The user's cache may hold ceilings, which would change what the roofline says.
  kenaz.env = { XDG_CACHE_HOME: kenaz.folder };
  await kenaz.start(kenaz.write("roots.fut", program));
  const { page } = kenaz;
  await kenaz.chooseDevice("C");
  await kenaz.run(1);
  const choose = (name) => page.getByRole("radio", { name, exact: true }).click();
  const rows = kenaz.rows("Kernels");
  const selected = rows.and(page.locator("[aria-selected=true]"));

  await test.step("the gutter marks the estimate, and a click selects the kernel", async () => {
    const costs = page.locator(".cm-cost-gutter [title]");
    await expect(costs.first()).toHaveText(/^≈[\d.]+ [µm]s$/);
    await expect(costs.first()).toHaveAttribute("title", /divided among its lines by an estimate/);
    await expect(costs.nth(1)).toHaveText(/^[\d.]+ [µm]s$/);
    await costs.nth(1).click();
    await expect(selected).toContainText("roots.fut:4");
  });

  await test.step("its launches are drawn, and its bytes counted", async () => {
    await choose("Launches");
    await expect(page.getByRole("figure", { name: "Time of each launch" })).toContainText("8 launches");
    await choose("Throughput");
    await expect(selected).toContainText(/640 kB.*B\/s.*FLOP\/s/);
  });

  await test.step("the roofline names the selected kernel, and a point selects another", async () => {
    await choose("Roofline");
    const roofline = page.getByRole("figure", { name: "Roofline" });
    await expect(kenaz.panel.getByText(/^main_map_L4\S*: [\d.]+ .B\/s$/)).toBeVisible();
    await roofline.locator("path[fill='var(--kernel-0)']").click();
    await expect(selected).toContainText("main_reduce_L6");
  });

  await test.step("the details list each fused line", async () => {
    await choose("Details");
    const details = page.getByRole("article", { name: "Kernel details" });
    await expect(details.getByRole("button")).toContainText([/roots.fut:1 .*≈9\d/, /roots.fut:\d/]);
    await details.getByRole("button").first().click();
    await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("def heavy");
  });

  await test.step("the flame graph zooms, and groups follow the selection", async () => {
    await choose("Flame");
    const flame = page.getByRole("figure", { name: "Flame graph" });
    await flame.getByRole("button", { name: /^heavy/ }).dblclick();
    const frames = flame.getByRole("button", { name: /^(?!Save)/ });
    await expect(frames).toHaveText([/^main/, /^heavy/, /^main_reduce_L6/]);
    await frames.last().click();
    await choose("Function");
    await expect(kenaz.rows("Groups of kernels").first()).toContainText(/heavy.*≈/);
    await expect(kenaz.rows("Groups of kernels").first()).toHaveAttribute("aria-selected", "true");
    await choose("Kind");
    await expect(kenaz.rows("Groups of kernels").first()).toContainText("reduce");
  });
});
