/** The Timeline and Memory views. */
import { expect, test } from "./session.ts";

const program = `def main (rounds: i32) (xs: []i32) =
  let (ys, _) = loop (ys, round) = (xs, 0) while round < rounds do
    let sums = scan (+) 0 ys
    let next = map (% 10) (rotate 1 sums)
    let first = next[0]
    in (next, round + 1 + first / 10)
  in map (\\y -> ys[i64.i32 y * i64.i32 (rounds / 100)]) ys
`;

test("the timeline and the memory of a loop, in part, and up to a crash", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("loop.fut", program));
  const { page } = kenaz;
  await kenaz.chooseDevice("OpenCL");
  await kenaz.typeValues("6 [1, 2, 3, 4]");
  await kenaz.run(1);
  await kenaz.showTab("Timeline");

  const canvas = page.locator("canvas[data-is-drawn=true]");
  const [ruler, span, matches] = ["ruler", "span", "matches"].map((id) => page.getByTestId(id));
  const tracks = page.getByRole("list", { name: "Tracks" }).getByRole("listitem");
  const chosen = page.getByRole("region", { name: "Chosen slice" });
  const activity = (name) => kenaz.rows("Activities").filter({ hasText: name });
  const picture = () => canvas.evaluate((element) => element.toDataURL());
  const activeLine = kenaz.editor.locator(".cm-activeLine");

  await test.step("a wait and the gap after it lead to the line that forced them", async () => {
    await expect(tracks).toHaveText([/Host/, /Launch calls/, /Kernels/, /Copies/, /Device idle/, /Live memory/]);
    await expect(activity("Idle: after waiting for next")).toContainText("loop.fut:5");
    const unlit = await picture();
    await activity("Wait for next").click();
    await expect(activity("Wait for next").locator("td").nth(2)).toHaveText("6");
    await expect(activeLine).toContainText("next[0]");
    await expect.poll(picture).not.toBe(unlit);
  });

  await test.step("it is saved as a picture, with the names of its tracks and its ruler", async () => {
    const svg = await kenaz.saved("a.svg", () => page.getByRole("button", { name: "Save as SVG: Timeline" }).click());
    expect(`${svg}`).toMatch(/>Device idle<.*s<\/text>.*<rect [^>]*fill="rgb/);
  });

  await test.step("a search finds a slice, which can be framed, hovered and left for its neighbour", async () => {
    const search = page.getByLabel("Search the timeline");
    await search.fill("wait for next");
    await expect(matches).toHaveText("6 matches");
    await search.press("Enter");
    await expect(chosen).toContainText(/Wait for next.*loop\.fut:5/s);
    await search.press("Escape");
    // The slice may last nearly the whole run, so it is framed from close up.
    const view = page.getByRole("application", { name: "Timeline" });
    for (let step = 0; step < 20; step++) await view.press("w");
    const [before, first] = [await ruler.textContent(), await chosen.textContent()];
    await view.press("f");
    await expect(ruler).not.toHaveText(before);
    const { width } = await canvas.boundingBox();
    await canvas.hover({ position: { x: width / 2, y: 12 } });
    await expect(page.getByRole("tooltip")).toContainText("Wait for next");
    await kenaz.expectAccessible("#panel");
    await page.keyboard.press("ArrowRight");
    await expect(chosen).not.toHaveText(first);
  });

  await test.step("dragging pans, and on the ruler chooses a range", async () => {
    const drag = async (area, from, to) => {
      const { x, y, width } = await area.boundingBox();
      await page.mouse.move(x + from * width, y + 8);
      await page.mouse.down();
      await page.mouse.move(x + to * width, y + 8, { steps: 2 });
      await page.mouse.up();
    };
    await page.keyboard.press("0");
    for (let step = 0; step < 3; step++) await page.getByRole("button", { name: "Zoom in" }).click();
    const before = await ruler.textContent();
    await drag(canvas, 0.1, 0.9);
    await expect(ruler).not.toHaveText(before);
    await page.getByRole("button", { name: "Show all" }).click();
    await expect(span).toContainText("Whole timeline");
    await drag(ruler, 0.3, 0.6);
    await expect(span).toContainText(/ to .*busy/);
    await page.getByRole("button", { name: "Clear the range" }).click();
  });

  await test.step("a kernel chosen here is chosen in the table of kernels", async () => {
    const name = await activity("main_map_L7").locator("td").first().textContent();
    await activity("main_map_L7").click();
    await kenaz.showTab("Kernels");
    await expect(kenaz.rows("Kernels").filter({ hasText: name })).toHaveAttribute("aria-selected", "true");
  });

  await test.step("memory by array, at the peak, at a moment, and one allocation at a time", async () => {
    await kenaz.showTab("Memory");
    await expect(page.getByTestId("pool")).toContainText(
      /First call: [1-9]\d* from the system.*[1-9]\d* from the pool/,
    );
    await kenaz
      .rows("Arrays")
      .filter({ hasText: /^\s*sums/ })
      .click();
    await expect(activeLine).toContainText("let sums");
    await page.getByRole("radio", { name: "Allocations" }).click();
    await expect(kenaz.rows("Allocations").filter({ hasText: /^\s*sums.*16 B.*device.*the pool/ })).toHaveCount(6);
    await page.getByRole("radio", { name: "Live" }).click();
    await expect(page.getByTestId("listed")).toContainText("at the peak");
    await expect(kenaz.rows("Live").filter({ hasText: "xs (argument)" })).toContainText("to the end");
    const chart = page.getByRole("figure", { name: "Live memory over time" });
    await expect(chart).toContainText(/peak \d/);
    await kenaz.expectAccessible("#panel");
    await chart.click();
    await expect(page.getByTestId("listed")).toContainText(/at [\d.]+ .?s/);
  });

  await test.step("part of a program is recorded", async () => {
    await kenaz.showTab("Timeline");
    await page.getByRole("button", { name: "Record part…" }).click();
    const form = page.getByRole("form", { name: "Record part" });
    await form.getByLabel("To").fill("5");
    await expect(form).toContainText("with its unit");
    await form.getByLabel("To").fill("1 min");
    await form.getByLabel("Kernels named").fill("L7");
    await form.getByRole("button", { name: "Record" }).click();
    await expect(page.getByRole("note")).toContainText('Only kernels with "L7"');
    await expect(activity("main_")).toHaveText([/main_map_L7/]);
  });

  await test.step("a program that fails leaves its events", async () => {
    await kenaz.typeValues("900 [1, 2, 3, 4, 5, 7]");
    await kenaz.pressRun();
    await expect(kenaz.failure).toContainText("out of bounds");
    await expect(page.getByTestId("headline")).toHaveText("crashed");
    await kenaz.showTab("Timeline");
    await expect(page.getByRole("note")).toContainText("The program crashed");
    await expect(activity("Wait for next")).toContainText("900");
  });
});
