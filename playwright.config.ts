import { defineConfig } from "@playwright/test";

export default defineConfig({
  projects: [
    { name: "app", testDir: "test/app", outputDir: "test-results/app" },
    { name: "install", testDir: "test/install", outputDir: "test-results/install", timeout: 900_000 },
  ],
  testMatch: "*.spec.ts",
  workers: 1,
  timeout: 180_000,
  // A run builds a C program and an OpenCL one, perhaps on a busy machine.
  expect: { timeout: 45_000 },
  reporter: "list",
});
