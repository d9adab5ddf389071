/** Adds runs to the store without end, and says when it begins and ends each. It deletes and erases others meanwhile. */
import { readFileSync, writeSync } from "node:fs";
import { flushCompileCache } from "node:module";
import { deleteRuns, eraseDeleted } from "../../profiles/history/deletion.ts";
import { openStore } from "../../profiles/store.ts";

// It never exits, which is when the cache would be written.
flushCompileCache();

const [templateFile, writer] = process.argv.slice(2);
const template = JSON.parse(readFileSync(templateFile, "utf8"));
const store = openStore();
const recordingOf = (name) => ({
  ...template,
  run: { ...template.run, name },
  events: Buffer.alloc(100_000, name),
  code: [],
});

for (let count = 0; ; count++) {
  writeSync(1, "begin\n");
  const name = `${writer}-${count}`;
  writeSync(1, `${store.add(recordingOf(name))} ${name}\n`);
  if (count % 3 < 2) continue;
  writeSync(1, "begin\n");
  deleteRuns(store, [store.add(recordingOf("doomed"))]);
  eraseDeleted(store);
}
