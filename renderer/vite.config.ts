import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  plugins: [svelte({ configFile: false })],
  logLevel: "warn",
  html: { cspNonce: "STYLE_NONCE" },
  build: {
    outDir: "../dist/app/page",
    emptyOutDir: true,
    target: "chrome140",
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // The page is read from disk, so the size of a chunk is no concern.
    chunkSizeWarningLimit: Infinity,
  },
});
