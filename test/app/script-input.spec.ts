import { expect, test } from "./session.ts";

const source = `-- ==
-- script input { ramp 4 }
type series [n] = {values: [n]f32, scale: f32}
def ramp (n: i64) : series [n] = {values = map f32.i64 (iota n), scale = 2}
def main [n] (s: series [n]) = s.scale * f32.sum s.values
`;

test("a script makes an opaque input, from a test block or as typed", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("series.fut", source));
  await kenaz.chooseDevice("C");
  const field = kenaz.page.getByLabel("Input script");
  await expect(field).toHaveValue("ramp 4");
  await kenaz.run(1);
  await kenaz.showTab("Output");
  await expect(kenaz.panel).toContainText("12.0");

  await field.fill("ramp true");
  await kenaz.pressRun();
  await expect(kenaz.failure).toContainText("Expected i64, but got bool");
  await field.fill("{values = [1, 2], scale = 7}");
  await kenaz.run(2);
  await kenaz.showTab("Output");
  await expect(kenaz.panel).toContainText("21.0");
});
