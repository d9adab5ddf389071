/** Electron's security checklist, by its numbers in docs/security.md. One start of the app serves all the steps. */
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "./session.ts";

const refused = { error: expect.stringContaining("refused") };

test("the page is walled in", async ({ kenaz }) => {
  await kenaz.start();
  const { page, electron } = kenaz.app;
  const request = (name, ...args) => page.evaluate(([name, args]) => window.kenaz.request(name, args), [name, args]);
  const visits = [];
  const server = createServer(({ url }, response) => response.end(String(visits.push(url)))).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  const outside = `http://127.0.0.1:${server.address().port}/`;

  await test.step("2, 3, 20: it has no Node.js, and of Electron only the bridge", async () => {
    expect(await page.evaluate(() => [typeof require, typeof process, Object.keys(window.kenaz)])).toEqual([
      "undefined",
      "undefined",
      ["request", "listen"],
    ]);
    const heard = page.evaluate(() => new Promise((resolve) => window.kenaz.listen((...args) => resolve(args))));
    expect(await page.evaluate(() => window.kenaz.listen(() => {}))).toBeUndefined();
    await kenaz.app.menu("show-output");
    expect(await heard).toEqual([{ kind: expect.any(String), command: "show-output" }]);
  });

  await test.step("3, 4, 6, 8 to 12: its preferences are the safe ones", async () => {
    const preferences = await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    );
    expect(preferences).toMatchObject({
      ...{ sandbox: true, contextIsolation: true, webSecurity: true, enableBlinkFeatures: "" },
      ...{ nodeIntegration: false, nodeIntegrationInSubFrames: false, allowRunningInsecureContent: false },
      ...{ experimentalFeatures: false, webviewTag: false },
    });
  });

  await test.step("5: it neither has a permission nor gets one", async () => {
    expect(await page.evaluate(async () => (await navigator.permissions.query({ name: "camera" })).state)).toBe(
      "denied",
    );
    expect(await page.evaluate(() => Notification.requestPermission())).toBe("denied");
  });

  await test.step("1, 7: it runs no script but its own, and loads nothing from outside", async () => {
    const outcomes = await page.evaluate(async (url) => {
      const loads = (tag) =>
        new Promise((resolve) => {
          const events = { onload: () => resolve(true), onerror: () => resolve(false) };
          document.head.append(Object.assign(document.createElement(tag), { src: url, ...events }));
        });
      document.head.append(Object.assign(document.createElement("script"), { text: "ran = 1" }));
      const fetched = fetch(url, { mode: "no-cors" }).then(Boolean, () => false);
      return ["ran" in window, await loads("script"), await loads("img"), await fetched];
    }, outside);
    expect(outcomes).toEqual([false, false, false, false]);
  });

  await test.step("18: its protocol serves its own files alone", async () => {
    const secret = kenaz.write("secret.js", "secret");
    const served = (url) =>
      electron.evaluate(
        ({ net }, url) =>
          net.fetch(url).then(
            ({ ok }) => ok,
            () => false,
          ),
        url,
      );
    expect(await served(page.url())).toBe(true);
    for (const up of ["../", "%2e%2e/", "..%2f"])
      expect(await served(`kenaz://app/${up.repeat(20)}${secret.slice(1)}`)).toBe(false);
    expect(await served("kenaz://app/index.html?without-policy")).toBe(false);
  });

  await test.step("17: requests are validated, and taken only from the app's own page", async () => {
    expect(await request("open", kenaz.write("notes.txt", "private"))).toEqual(refused);
    expect(await request("details", "1")).toEqual(refused);
    expect(await request("toString")).toEqual(refused);
    expect(await request("runs", {})).toEqual({ value: [] });
  });

  await test.step("13 to 15: it goes nowhere, and opens no window or browser", async () => {
    await electron.evaluate(({ BrowserWindow, shell }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      globalThis.opened = [];
      shell.openExternal = async (url) => globalThis.opened.push(url);
      globalThis.wasPrevented = new Promise((resolve) =>
        webContents.once("will-frame-navigate", (event) => resolve(event.defaultPrevented)),
      );
    });
    expect(await page.evaluate((url) => window.open(url), outside)).toBeNull();
    await page.evaluate((url) => location.assign(url), outside);
    expect(await electron.evaluate(async () => [await globalThis.wasPrevented, globalThis.opened])).toEqual([true, []]);
    // Otherwise the end of this navigation would count as the failure of the next.
    const isLoading = () =>
      electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.isLoading());
    await expect.poll(isLoading).toBe(false);
    expect(visits).toEqual([]);
  });

  await test.step("17: another page in the same window is refused", async () => {
    const reply = await electron.evaluate(
      async ({ BrowserWindow }, file) => {
        const { webContents } = BrowserWindow.getAllWindows()[0];
        await webContents.loadFile(file);
        return webContents.executeJavaScript("kenaz.request('runs', [{}])");
      },
      kenaz.write("other.html", "<p>Other</p>"),
    );
    expect(reply).toEqual(refused);
  });

  expect(kenaz.faults.splice(0).filter((fault) => !fault.includes("Content Security Policy"))).toEqual([]);
});
