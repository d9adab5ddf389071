import { existsSync } from "node:fs";
import { join } from "node:path";
import { localHost } from "../packages/local-host.ts";
import { expect, test } from "./session.ts";

test("a missing package is offered a sync, which asks before it replaces lib/", async ({ kenaz }) => {
  const host = localHost(join(kenaz.folder, "host"));
  kenaz.env = host.env;
  kenaz.write("project/futhark.pkg", "require { example.test/me/answer 1.0.0 }");
  const stray = kenaz.write("project/lib/stray.txt", "");
  await kenaz.start(kenaz.write("project/main.fut", 'import "lib/example.test/me/answer/it"\nentry asked = answer\n'));
  const notice = kenaz.page.getByRole("region", { name: "Editor" }).getByRole("alert");
  const sync = () => notice.getByRole("button", { name: "Sync Packages" }).click();
  await expect(notice).toContainText("imports a package that is not in lib/");

  await kenaz.answerDialogs({ button: "Replace" });
  await sync();
  await expect(notice).toContainText("Cannot fetch example.test/me/answer");

  host.release("example.test/me/answer", "1.0.0", { "it.fut": "def answer = 42i32" });
  await kenaz.answerDialogs({ button: "Cancel" });
  await sync();
  await expect(notice.getByRole("button")).toHaveText("Sync Packages");
  expect(existsSync(stray)).toBe(true);

  await kenaz.answerDialogs({ button: "Replace" });
  await sync();
  await expect(notice).toBeHidden();
  await expect(kenaz.page.getByRole("combobox", { name: "Entry" })).toHaveText("asked");
});
