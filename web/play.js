// Plays the built demos in headless Chromium: `node web/play.js SITE SCREENSHOTS CHECKSUM`. CHROMIUM names another
// browser. CHECKSUM is what `cargo run --example web -- checksum` logs.
//
// It fails on any error in the console. ONLY is a pattern for the names of the scenes to play, such as "phone".

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { Demo } from "./demo.js";

const [site, screenshots, checksum] = process.argv.slice(2);

const server = createServer(sirv(site)).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

/**
 * Starts a browser. Playwright's emulated pixel ratio alone does not change the size that Chromium reports for a canvas.
 * @param {number} pixelRatio
 */
function launch(pixelRatio) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    // Software rendering, for a machine with no GPU.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", `--force-device-scale-factor=${pixelRatio}`],
  });
}

const browsers = { 1: await launch(1), 2: await launch(2) };

/** @typedef {import("playwright-core").BrowserContextOptions & {deviceScaleFactor: 1 | 2}} Device */
/** @type {Record<string, Device>} */
const devices = {
  desktop: { viewport: { width: 960, height: 600 }, deviceScaleFactor: 1 },
  phone: { viewport: { width: 390, height: 760 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true },
  sideways: { viewport: { width: 780, height: 380 }, deviceScaleFactor: 1, hasTouch: true, isMobile: true },
};

/** @param {string} name */
async function asset(name) {
  return { name, buffer: await readFile(new URL(`../assets/${name}`, import.meta.url)) };
}

/**
 * Opens a demo, checks its layout, and runs a script. `snap` saves a screenshot.
 * @param {string} name
 * @param {string} deviceName
 * @param {(demo: Demo, snap: (suffix: string) => Promise<void>) => Promise<void>} script
 */
async function play(name, deviceName, script) {
  const [scene, device, began] = [`${name}-${deviceName}`, devices[deviceName], Date.now()];
  if (!scene.match(process.env.ONLY ?? "")) return;
  const demo = new Demo(await browsers[device.deviceScaleFactor].newPage(device), device.hasTouch);
  /** @param {string} suffix */
  const snap = async (suffix) => {
    await demo.frames(3);
    await demo.page.screenshot({ path: join(screenshots, `web-${scene}${suffix}.png`) });
  };
  try {
    await demo.page.goto(`http://127.0.0.1:${port}/?demo=${name}&trace`);
    await demo.expect(/widget .* is at/);
    await demo.page.locator("#loading").waitFor({ state: "hidden" });
    await demo.until("the map to be drawn", () => demo.showsMap());
    await checkLayout(demo, device);
    await script(demo, snap);
  } finally {
    await snap("");
  }
  assert.deepEqual(demo.errors, []);
  await demo.page.context().close();
  console.log(`${scene}: ok, in ${Math.round((Date.now() - began) / 1000)} s`);
}

/**
 * The page describes the demo, the canvas has a pixel for each of the screen's, and no link or widget is off the side.
 * @param {Demo} demo
 * @param {Device} device
 */
async function checkLayout(demo, device) {
  assert.match(await demo.page.locator("#about").innerText(), /\w.{40}/);
  const { width } = await demo.canvas();
  assert.equal(width, device.viewport?.width);
  assert.equal(await demo.page.evaluate(() => document.documentElement.scrollWidth), width);
  assert.equal(Number(await demo.page.locator("canvas").getAttribute("width")), width * device.deviceScaleFactor);
  for (const [label, [x]] of demo.widgets()) assert(x > 10 && x < width - 10, `"${label}" is off the side, at ${x}`);
}

/**
 * Whether the browser may act on a key that is pressed on the canvas. Headless Chromium has no shortcuts to observe.
 * @param {Demo} demo
 * @param {{key: string, code: string, ctrlKey?: boolean, altKey?: boolean, shiftKey?: boolean}} key
 */
function reachesBrowser(demo, key) {
  return demo.page.locator("canvas").evaluate((canvas, key) => {
    const send = (/** @type {string} */ type) => canvas.dispatchEvent(new KeyboardEvent(type, { ...key, bubbles: true, cancelable: true }));
    return [send("keydown"), send("keyup")][0];
  }, key);
}

/**
 * Does something that would leave the page, and declines the warning. Returns the kind of the warning.
 * @param {Demo} demo
 * @param {() => Promise<unknown>} leave
 */
async function declineWarning(demo, leave) {
  const declined = demo.page.waitForEvent("dialog").then(async (dialog) => {
    await dialog.dismiss();
    return dialog.type();
  });
  return (await Promise.all([declined, leave()]))[0];
}

async function compareChecksums() {
  const scripted = new Demo(await browsers[1].newPage());
  await scripted.page.goto(`http://127.0.0.1:${port}/?demo=checksum`);
  await scripted.expect(/the checksum is/);
  assert.equal(/the checksum is (\w{16})/.exec(scripted.lines.join("\n"))?.[1], checksum ?? "given as an argument");
  await scripted.page.context().close();
  console.log(`checksum: ${checksum}, as on the desktop`);
}

try {
  if ("checksum".match(process.env.ONLY ?? "")) await compareChecksums();

  await play("demo5", "desktop", async (demo, snap) => {
    assert.match(await demo.page.locator("header").innerText(), /pathfinding plugin for Bevy/);
    await demo.click("Hold the chaser");
    await demo.click(await demo.tile(26, 12));
    await demo.expect(/player arrived at \(26, 12, 0\)/);
    await demo.page.keyboard.down("KeyA");
    await demo.expect(/player entered \(25, 12, 0\)/);
    await demo.page.keyboard.up("KeyA");
    await demo.expect(/time shown: [\d.]+ ms, runs: \d\d/, 0);
    assert(!demo.logged(/time shown: 0\.000/, 0), "a search was shown as taking no time");
    await snap("-chase");

    // The browser keeps its shortcuts, and the editor keeps Ctrl+S.
    for (const key of [
      { key: "F5", code: "F5" },
      { key: "r", code: "KeyR", ctrlKey: true },
      { key: "ArrowLeft", code: "ArrowLeft", altKey: true },
      { key: "Tab", code: "Tab", shiftKey: true },
    ]) {
      assert(await reachesBrowser(demo, key), `the canvas swallowed ${JSON.stringify(key)}`);
    }
    assert(!(await reachesBrowser(demo, { key: "s", code: "KeyS", ctrlKey: true })));

    // Unsaved edits get a warning.
    await demo.click("Enable Edit Map");
    await demo.click(await demo.tile(23, 13));
    await demo.expect(/unsaved edits: true/);
    await demo.shortcut(["Control"], "KeyZ");
    await demo.expect(/unsaved edits: false/);
    await demo.shortcut(["Control", "Shift"], "KeyZ");
    await demo.expect(/Redone/);
    await demo.expect(/unsaved edits: true/);
    assert.equal(await declineWarning(demo, () => demo.page.getByRole("link", { name: "RTS" }).click()), "confirm");
    assert.equal(await declineWarning(demo, () => demo.page.evaluate(() => location.reload())), "beforeunload");
    const file = await demo.download("Save");
    assert.equal(file.name, "village-edited.nav.ron");
    await demo.expect(/unsaved edits: false/);

    // A map of another size is drawn, and so is the old map after an undo.
    await demo.upload("Load", await asset("tactics.nav.ron"));
    await demo.expect(/Loaded tactics.nav.ron/);
    await snap("-other-size");
    await demo.until("the loaded map to be drawn", () => demo.showsMap());
    await demo.click("Undo");
    await demo.expect(/Undone/);
    await demo.view();
    await demo.until("the old map to be drawn", () => demo.showsMap());

    // A wrong file is named.
    await demo.upload("Load", { name: "broken.nav.ron", buffer: file.buffer.subarray(0, 200) });
    await demo.expect(/broken.nav.ron is not a map: line/);
    await demo.upload("Load", await asset("tiles.png"));
    await demo.expect(/tiles.png is not a map: it is not a text file/);
    assert(!demo.logged(/UTF/));
    await demo.widget("Close");
    await snap("-wrong-file");
    await demo.upload("Load", file);
    await demo.expect(/Loaded village-edited.nav.ron/);
  });

  await play("building", "desktop", async (demo, snap) => {
    await demo.expect(/arrived at Physics lab/);
    await snap("-arrived");
    const { side } = await demo.view();
    await demo.page.setViewportSize({ width: 760, height: 480 });
    await demo.until("the map to shrink with the window", async () => (await demo.view()).side < side);
  });

  await play("colony", "desktop", async (demo) => {
    await demo.click(await demo.tile(10, 4));
    await demo.expect(/planned # at \(10, 4, 0\)/);
    await demo.expect(/unsaved edits: true/);
    const file = await demo.download("Save");
    await demo.expect(/unsaved edits: false/);
    await demo.upload("Load", await asset("tiles.png"));
    await demo.expect(/tiles.png is not a save/);
    await demo.upload("Load", file);
    await demo.expect(/Load: Ok/);
    const fromDesktop = Buffer.from(file.buffer.toString().replaceAll('"web::colony::', '"colony::'));
    assert(!fromDesktop.equals(file.buffer), "the save does not name the game's types");
    await demo.upload("Load", { ...file, buffer: fromDesktop });
    await demo.expect(/Load: Ok/);
  });

  await play("tactics", "desktop", async (demo) => {
    await demo.click(await demo.tile(13, 7));
    await demo.expect(/Knight moved to \(13, 7, 0\)/);
    await demo.click("Start again");
    await demo.click(await demo.tile(7, 7));
    await demo.expect(/Knight moved to \(7, 7, 0\)/);
  });

  await play("rts", "sideways", async (demo) => {
    await demo.touch([[await demo.tile(0, 4)], [await demo.tile(11, 15)]]);
    await demo.expect(/49 are selected/);
    await demo.touch([[await demo.tile(11, 9)]], () => demo.expect(/sent to \(11, 9, 0\)/));
    await demo.expect(/on the move/);
    await demo.expect(/49 against 49, all at rest/);
    await demo.click("Enemy charge");
    await demo.expect(/against 4[0-5]/);
  });

  await play("demo5", "phone", async (demo, snap) => {
    await demo.click("Hold the chaser");
    await demo.click(await demo.tile(26, 12));
    await demo.expect(/player arrived at \(26, 12, 0\)/);
    await snap("-chase");
    await demo.click("Enable Edit Map");
    await demo.widget("Save");
    await demo.touch([[await demo.tile(23, 11)], [await demo.tile(23, 13)]]);
    await demo.expect(/Painted 3 cells/);
    await demo.click("Undo");
    await demo.expect(/Undone/);
    await checkLayout(demo, devices.phone);
  });

  await play("building", "phone", async (demo, snap) => {
    await demo.click("To");
    const cafe = await demo.widget("Cafe");
    await snap("-places");
    await demo.swipe({ x: cafe.x, y: cafe.y + 60 }, -20);
    assert((await demo.widget("Cafe")).y < cafe.y, "the list did not scroll");
    await demo.click("Cafe");
    await demo.expect(/arrived at Cafe/);
    await demo.click("Accessible only");
    await demo.expect(/arrived at Cafe/);
    await snap("-arrived");

    const before = await demo.view();
    assert(before.side >= 16, `tiles of ${before.side} pixels are too small`);
    const { x, y } = await demo.onPage([195, 250]);
    await demo.touch([[{ x, y }], [{ x: x - 80, y }]]);
    const panned = await demo.view();
    assert(Math.abs(panned.left - before.left + 80) <= 2, `a drag of 80 pixels moved the map from ${before.left} to ${panned.left}`);
    await demo.touch([30, 60].map((gap) => [{ x: x - gap, y }, { x: x + gap, y }]));
    assert((await demo.view()).side > 1.5 * before.side, "a pinch did not zoom in");
  });

  await play("colony", "phone", async (demo) => {
    await demo.touch([[await demo.tile(24, 14)], [await demo.tile(26, 14)]]);
    await demo.expect(/planned # at \(26, 14, 0\)/);
    await demo.touch([[await demo.tile(26, 8)]], () => demo.expect(/post 0 of the guard is \(26, 8, 0\)/));
    await demo.click("Shift");
    await demo.touch([[await demo.tile(25, 5)]], () => demo.expect(/post 1 of the guard is \(25, 5, 0\)/));
  });

  await play("rts", "phone", async (demo) => {
    await demo.touch([[await demo.tile(0, 4)], [await demo.tile(11, 15)]]);
    await demo.expect(/49 are selected/);
    await demo.touch([[await demo.tile(13, 9)]], () => demo.expect(/sent to \(13, 9, 0\).*queued: false/));
    await demo.click("Shift");
    await demo.touch([[await demo.tile(32, 9)]], () => demo.expect(/queued: true, stance: Attack/));
  });

  await play("tactics", "phone", async (demo, snap) => {
    await demo.click(await demo.tile(13, 7));
    await demo.expect(/tap \(13, 7, 0\) again to move/);
    await snap("-preview");
    assert(!demo.logged(/moved to/), "the first tap moved the unit");
    await demo.click(await demo.tile(13, 7));
    await demo.expect(/Knight moved to \(13, 7, 0\)/);
    await demo.click(await demo.tile(14, 7));
    await demo.expect(/Raider has 1 health left/);
    await demo.click("End turn");
    await demo.expect(/it is your turn/);
    await demo.click(await demo.tile(14, 7));
    await demo.expect(/Raider has 0 health left/);
  });
} finally {
  await Promise.all(Object.values(browsers).map((browser) => browser.close()));
  server.close();
}
