// Plays the built demos in headless Chromium: `node web/play.js SITE SCREENSHOTS CHECKSUM`. CHROMIUM names another
// browser. CHECKSUM is what `cargo run --example web -- checksum` logs.
//
// It finds widgets and tiles by the lines that examples/common/trace.rs logs, and fails on any error in the console.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import sirv from "sirv";

const [site, screenshots, checksum] = process.argv.slice(2);
const PATIENCE_MS = 180_000;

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

class Demo {
  /** @type {string[]} */
  lines = [];
  /** @type {string[]} */
  errors = [];
  /** How many lines there were at the last action. */
  since = 0;

  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    page.on("console", (line) => {
      this.lines.push(line.text());
      if (line.type() === "error" || line.text().startsWith("%cERROR")) this.errors.push(line.text());
    });
    page.on("pageerror", (error) => this.errors.push(String(error)));
  }

  /**
   * Waits for a line, and returns the numbers that the last such one has in the pattern's groups.
   * @param {RegExp} pattern
   */
  async expect(pattern, since = this.since) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      assert.deepEqual(this.errors, []);
      const found = this.lines.slice(since).flatMap((line) => [...line.matchAll(new RegExp(pattern, "g"))]);
      if (found.length > 0) return found[found.length - 1].slice(1).map(Number);
    }
    throw new Error(`no line matched ${pattern}:\n${this.lines.slice(-20).join("\n")}`);
  }

  /**
   * Waits until the demo has drawn some more frames.
   * @param {number} count
   */
  async frames(count) {
    for (let frame = 0; frame < count; frame++) await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  /**
   * Where in the page a point of the demo is.
   * @param {number[]} point
   */
  async onPage([x, y]) {
    const canvas = await this.page.locator("canvas").boundingBox();
    assert(canvas);
    this.since = this.lines.length;
    return { x: canvas.x + x, y: canvas.y + y };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  async tile(x, y) {
    const [left, bottom, side] = await this.expect(/view is at (-?\d+) (-?\d+) with tiles of (\d+)/, 0);
    return this.onPage([left + x * side, bottom - y * side]);
  }

  /** @param {string} label */
  async widget(label) {
    return this.onPage(await this.expect(new RegExp(`widget \\[${label}\\] is at (\\d+) (\\d+)`), 0));
  }

  /**
   * @param {{x: number, y: number}} at
   * @param {"left" | "right"} button
   */
  async click({ x, y }, button = "left") {
    await this.page.mouse.move(x, y);
    await this.frames(2);
    await this.page.mouse.click(x, y, { button });
    await this.frames(2);
  }

  /** @param {string} label */
  async download(label) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.click(await this.widget(label))]);
    return { name: file.suggestedFilename(), mimeType: "text/plain", buffer: await readFile(await file.path()) };
  }

  /**
   * @param {string} label
   * @param {{name: string, mimeType: string, buffer: Buffer}} file
   */
  async upload(label, file) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(await this.widget(label))]);
    await chooser.setFiles(file);
  }

  /**
   * Puts a finger down on the first point, moves it through the others, and lifts it when `until` is done.
   * @param {{x: number, y: number}[]} points
   * @param {() => Promise<unknown>} until
   */
  async touch(points, until) {
    const input = await this.page.context().newCDPSession(this.page);
    for (const [index, point] of points.entries()) {
      await input.send("Input.dispatchTouchEvent", { type: index > 0 ? "touchMove" : "touchStart", touchPoints: [point] });
    }
    await until();
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
}

/**
 * @param {string} name
 * @param {import("playwright-core").BrowserContextOptions} device
 * @param {(demo: Demo) => Promise<void>} script
 */
async function play(name, device, script) {
  const demo = new Demo(await browser.newPage(device));
  demo.page.setDefaultTimeout(PATIENCE_MS);
  try {
    await demo.page.goto(`http://127.0.0.1:${port}/?demo=${name}&trace`);
    await demo.expect(/view is at/);
    await demo.page.locator("#loading").waitFor({ state: "hidden" });
    await script(demo);
    await demo.frames(6);
  } finally {
    await demo.page.screenshot({ path: join(screenshots, `web-${name}.png`) });
  }
  assert.deepEqual(demo.errors, []);
  await demo.page.context().close();
  console.log(`${name}: ok`);
}

const desktop = { viewport: { width: 1100, height: 660 } };
const phone = { viewport: { width: 780, height: 380 }, hasTouch: true, isMobile: true };

try {
  const scripted = new Demo(await browser.newPage());
  await scripted.page.goto(`http://127.0.0.1:${port}/?demo=checksum`);
  await scripted.expect(/the checksum is/);
  assert.equal(/the checksum is (\w{16})/.exec(scripted.lines.join("\n"))?.[1], checksum ?? "given as an argument");
  await scripted.page.context().close();
  console.log(`checksum: ${checksum}, as on the desktop`);

  await play("demo5", desktop, async (demo) => {
    await demo.click(await demo.widget("Hold the chaser"));
    await demo.click(await demo.tile(26, 12));
    await demo.expect(/player arrived at \(26, 12, 0\)/);
    await demo.page.keyboard.down("KeyA");
    await demo.expect(/player entered \(25, 12, 0\)/);
    await demo.page.keyboard.up("KeyA");

    await demo.click(await demo.widget("Enable Edit Map"));
    const file = await demo.download("Save");
    assert.equal(file.name, "village-edited.nav.ron");
    await demo.upload("Load", { ...file, name: "broken.nav.ron", buffer: file.buffer.subarray(0, 200) });
    await demo.expect(/Cannot load broken.nav.ron: line/);
    await demo.upload("Load", file);
    await demo.expect(/Loaded village-edited.nav.ron/);
  });

  await play("building", desktop, async (demo) => {
    await demo.expect(/arrived at Physics lab/);
    await demo.page.setViewportSize({ width: 860, height: 520 });
    await demo.expect(/pixels are 0\.6\d* wide/);
  });

  await play("colony", desktop, async (demo) => {
    await demo.click(await demo.tile(10, 4));
    await demo.expect(/planned # at \(10, 4, 0\)/);
    await demo.upload("Load", await demo.download("Save"));
    await demo.expect(/Load: Ok/);
  });

  await play("rts", phone, async (demo) => {
    await demo.touch([await demo.tile(0, 4), await demo.tile(11, 15)], () => demo.frames(1));
    await demo.expect(/49 are selected/);
    await demo.touch([await demo.tile(11, 9)], () => demo.expect(/sent to \(11, 9, 0\)/));
    await demo.expect(/on the move/);
    await demo.expect(/49 against 49, all at rest/);
    const { x, y } = await demo.widget("Enemy charge");
    await demo.page.touchscreen.tap(x, y);
    await demo.expect(/against 4[0-5]/);
  });
} finally {
  await browser.close();
  server.close();
}
