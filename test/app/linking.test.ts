import assert from "node:assert/strict";
import { test } from "node:test";
import { asEditorText, locator } from "../../renderer/editor/places.ts";
import { KernelColours } from "../../renderer/state/kernel-colours.ts";

test("a recorded expression is found after edits around and within it, but not once it is gone", () => {
  const recorded = "def main xs =\r\n  map (+ 1) xs\r\n";
  const find = (present: string) => {
    const extent = locator(recorded, asEditorText(present))({ line: 2, column: 3, endLine: 2, endColumn: 15 });
    return extent && present.slice(extent.from, extent.to);
  };
  assert.equal(find("-- note\n\ndef main xs =\n  map (+ 1) xs\n"), "map (+ 1) xs");
  assert.equal(find("def main xs = map (+ 20) xs\n"), "map (+ 20) xs");
  assert.equal(find("def main xs =\n  0\n"), undefined);
});

test("kernels keep their colours from run to run, and a new one takes a free colour", () => {
  const colours = new KernelColours();
  const colour = (...identities: string[]) => {
    const kernels = identities.map((identity) => ({ identity }));
    return kernels.map(colours.assign(kernels));
  };
  const [a, b, c] = colour("a", "b", "c");
  assert.deepEqual(colour("c", "edited", "a"), [c, b, a]);
  assert.equal(new Set(colour("b", "edited", "a", "c")).size, 4);
});
