import { expect, test } from "./session.ts";

const program = (term: string) => `-- ==
-- input { [1, 2, 3, 4] }
def main [n] (xs: [n]i32) =
  let sums = scan (+) 0 xs
  in i32.sum (map (\\i -> sums[n - 1 - i] * ${term}) (iota n))
`;

test("edit, run on OpenCL, read the kernels and the binary, run again, compare, restart", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("sums.fut", "def main = 0\n"));
  const { page } = kenaz;

  await test.step("edit and run", async () => {
    await expect(kenaz.panel).toContainText("No run yet");
    await kenaz.replaceSource(program("2"));
    await expect(page.getByLabel("Input values")).toHaveValue("[1, 2, 3, 4]");
    await kenaz.chooseDevice("OpenCL");
    await kenaz.run(1);
    await expect(kenaz.status).toContainText("OpenCL on ");
    await expect(page.getByRole("button", { name: /^Result/ })).toContainText("40i32");
  });

  await test.step("the kernel table sorts, and it and the chart lead to the source", async () => {
    const rows = kenaz.rows("Kernels");
    const places = () => rows.locator("td:nth-child(2)").allTextContents();
    await page.getByRole("button", { name: "Source" }).click();
    const ascending = await places();
    expect([...new Set(ascending)]).toEqual(["sums.fut:4", "sums.fut:5"]);
    await page.getByRole("button", { name: "Source" }).click();
    expect(await places()).toEqual(ascending.toReversed());

    const cursorLine = kenaz.editor.locator(".cm-activeLine");
    await rows.first().click();
    await expect(cursorLine).toContainText("i32.sum");
    await page.keyboard.press("End");
    await expect(cursorLine).toContainText("scan (+)");
    await expect(kenaz.editor.locator(".cm-lit").first()).toContainText("scan");

    const name = await rows.first().locator("td").first().innerText();
    const chart = page.getByRole("figure", { name: "Time per kernel" });
    await chart.getByText(name, { exact: true }).click({ force: true });
    await expect(rows.first()).toHaveAttribute("aria-selected", "true");
    await expect(cursorLine).toContainText("i32.sum");
    await expect(page.getByRole("textbox", { name: "OpenCL C" }).locator(".cm-lit-line").first()).toContainText(name);

    await kenaz.editor.getByText("sums = scan").click();
    await expect(rows.and(page.locator("[aria-selected=true]"))).toContainText("sums.fut:4");
  });

  await test.step("generated code and memory", async () => {
    await kenaz.showTab("Host C");
    await expect(page.getByRole("textbox", { name: "Host C" })).toContainText("kz_");
    await kenaz.showTab("Memory");
    await expect(page.getByRole("figure", { name: "Live memory over time" })).toContainText(/peak \d/);
    await expect(kenaz.rows("Arrays").filter({ hasText: "sums.fut:4" })).not.toHaveCount(0);
  });

  await test.step("a second run is compared with the first", async () => {
    await kenaz.replaceSource(`\n\n${program("3")}`);
    await kenaz.showTab("Kernels");
    await kenaz.rows("Kernels").filter({ hasText: "sums.fut:4" }).first().click();
    await expect(kenaz.editor.locator(".cm-activeLine"), "the jump follows the edit").toContainText("scan (+)");

    await kenaz.app.menu("run");
    await expect(kenaz.status).toContainText("Run #2");
    await page.getByTestId("headline").getByRole("button", { name: /#1$/ }).click();
    await expect(page.getByTestId("verdict")).toHaveText(/faster|slower|same/);
    await expect(kenaz.panel).toContainText("The results differ");
    await expect(kenaz.rows("Kernels compared").first()).toContainText(/\d [nµm]?s.*\d [nµm]?s/);
    await expect(page.getByRole("figure", { name: "Where the difference came from" })).toContainText(/\d [nµm]?s/);
  });

  await test.step("any two can be compared", async () => {
    await kenaz.chooseDevice("C");
    await kenaz.run(3);
    await page.getByRole("combobox", { name: "Before" }).selectOption("2");
    await expect(kenaz.panel).toContainText("The devices differ");
    await expect(kenaz.panel).not.toContainText("result");
    await page.getByRole("combobox", { name: "After" }).selectOption("1");
    await expect(kenaz.panel).toContainText("The results differ");
  });

  await test.step("the history outlasts a restart", async () => {
    await kenaz.restart();
    await expect(kenaz.runs).toHaveText([/#3 +sums/, /#2 +sums/, /#1 +sums/]);
    await expect(kenaz.status).toContainText("Run #3");
    await kenaz.runs.last().click();
    await kenaz.showTab("Output");
    await expect(kenaz.panel.getByRole("region", { name: "Results" })).toContainText("40i32");
    await kenaz.panel.getByRole("button", { name: "sums.fut" }).click();
    await expect(kenaz.editor).toContainText("* 2)");
  });
});

test("the first click runs the example", async ({ kenaz }) => {
  await kenaz.start();
  await expect(kenaz.editor).toBeVisible();
  await kenaz.run(1);
  await expect(kenaz.rows("Kernels").first()).toContainText("kmeans.fut:");
});

test("entry points, imports and every kind of input", async ({ kenaz }) => {
  kenaz.write("library.fut", "def double (xs: []i32) = map (* 2) xs\n");
  const text = 'import "library"\nentry size (xs: [][]f32) = length xs\nentry twice (xs: []i32) = double xs\n';
  await kenaz.start(kenaz.write("two.fut", text));
  const { page } = kenaz;
  const result = page.getByRole("button", { name: /^Result/ });
  await kenaz.chooseDevice("C");

  await expect(page.getByLabel("Input shapes")).toHaveValue(/^\[\d+\]\[\d+\]f32$/);
  await page.getByLabel("Input shapes").fill("[7][3]f32");
  await kenaz.run(1);
  await expect(result).toContainText("7i64");

  await page.getByRole("combobox", { name: "Entry" }).selectOption("twice");
  await kenaz.answerDialogs({ path: kenaz.write("data.in", "[5, 6]\r\n") });
  await page.getByLabel("Input source").selectOption("file");
  await expect(page.getByRole("button", { name: "data.in" })).toBeVisible();
  await kenaz.run(2);
  await expect(result).toContainText("[10i32, 12i32]");

  await kenaz.rows("Kernels").first().click();
  await expect(page).toHaveTitle("library.fut – Kenaz");
  await kenaz.replaceSource("def double (xs: []i32) = map (* 20) xs");
  await kenaz.typeValues("[1,\n 2]");
  await kenaz.run(3);
  await expect(result, "Run runs the importer, with the import's unsaved text").toContainText("[20i32, 40i32]");

  const header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }\n";
  const npy = `\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}\x03\0\0\0\x04\0\0\0`;
  await kenaz.answerDialogs({ path: kenaz.write("data.npy", Buffer.from(npy, "latin1")) });
  await page.getByLabel("Input source").selectOption("file");
  await expect(page.getByRole("button", { name: "data.npy" })).toBeVisible();
  await kenaz.run(4);
  await expect(result).toContainText("[60i32, 80i32]");
  await kenaz.answerDialogs({ path: kenaz.write("data.csv", "count\r\n7\r\n8\r\n") });
  await page.getByRole("button", { name: "data.npy" }).click();
  await expect(page.getByRole("button", { name: "data.csv" })).toBeVisible();
  await kenaz.run(5);
  await expect(result).toContainText("[140i32, 160i32]");
});
