// Operates one demo in a browser, for play.js. It finds widgets and tiles by the lines that examples/common/trace.rs logs.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = Number(process.env.DRIVE_TIMEOUT ?? 180) * 1000;
/** The red, green and blue of the window where no map is drawn. */
const BACKGROUND = [24, 22, 34];

/** @typedef {{x: number, y: number}} Point */

export class Demo {
  /** @type {string[]} */
  lines = [];
  /** @type {string[]} */
  errors = [];
  /** How many lines there were at the last action. */
  since = 0;

  /**
   * @param {import("playwright-core").Page} page
   * @param {boolean} byTouch Whether `click` taps with a finger.
   */
  constructor(page, byTouch = false) {
    this.page = page;
    this.byTouch = byTouch;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (line) => {
      this.lines.push(line.text());
      if (line.type() === "error" || line.text().startsWith("%cERROR")) this.errors.push(line.text());
    });
    page.on("pageerror", (error) => this.errors.push(String(error)));
  }

  /**
   * Calls `find` until it returns a truthy value, and returns that value.
   * @template T
   * @param {string} what
   * @param {() => T | Promise<T>} find
   */
  async until(what, find) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      assert.deepEqual(this.errors, []);
      const found = await find();
      if (found) return found;
    }
    throw new Error(`gave up waiting for ${what}:\n${this.lines.slice(-20).join("\n")}`);
  }

  /**
   * The last match of a pattern in the log.
   * @param {RegExp} pattern
   */
  logged(pattern, since = this.since) {
    return this.lines.slice(since).flatMap((line) => [...line.matchAll(new RegExp(pattern, "g"))]).at(-1);
  }

  /**
   * Waits for a line, and returns the numbers in the pattern's groups.
   * @param {RegExp} pattern
   */
  async expect(pattern, since = this.since) {
    return (await this.until(`a line like ${pattern}`, () => this.logged(pattern, since))).slice(1).map(Number);
  }

  /**
   * Waits until the demo has drawn some more frames.
   * @param {number} count
   */
  async frames(count) {
    for (let frame = 0; frame < count; frame++) await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  async canvas() {
    const box = await this.page.locator("canvas").boundingBox();
    assert(box);
    return box;
  }

  /**
   * Converts a point of the demo to a point of the page, and fails if it is outside the canvas. This starts a new action.
   * @param {number[]} point
   */
  async onPage([x, y]) {
    const canvas = await this.canvas();
    assert(x >= 0 && x < canvas.width && y >= 0 && y < canvas.height, `${x}, ${y} is outside the canvas`);
    this.since = this.lines.length;
    return { x: canvas.x + x, y: canvas.y + y };
  }

  /** Waits for the camera to rest. Returns where the middle of tile (0, 0) is, and the side of a tile. */
  async view() {
    await this.frames(2);
    const [, left, bottom, side] = await this.until("the camera to rest", () => {
      const last = this.logged(/view is (?:at (-?\d+) (-?\d+) with tiles of (\d+)|moving)/, 0);
      return last?.[1] ? last.map(Number) : undefined;
    });
    return { left, bottom, side };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  async tile(x, y) {
    const { left, bottom, side } = await this.view();
    return this.onPage([left + x * side, bottom - y * side]);
  }

  /** The middle of each enabled widget, by its label. */
  widgets() {
    /** @type {Map<string, number[]>} */
    const places = new Map();
    for (const line of this.lines) {
      const [, label, x, y] = /widget \[(.*)\] is (?:at (-?\d+) (-?\d+)|gone)/.exec(line) ?? [];
      if (x) places.set(label, [Number(x), Number(y)]);
      else places.delete(label);
    }
    return places;
  }

  /** @param {string} label */
  async widget(label) {
    return this.onPage(await this.until(`the widget "${label}"`, () => this.widgets().get(label)));
  }

  /**
   * Clicks or taps a point, or the widget that has this label.
   * @param {Point | string} target
   */
  async click(target) {
    const { x, y } = typeof target === "string" ? await this.widget(target) : target;
    if (this.byTouch) {
      await this.page.touchscreen.tap(x, y);
    } else {
      await this.page.mouse.move(x, y);
      await this.frames(2);
      await this.page.mouse.click(x, y);
    }
    await this.frames(3);
  }

  /**
   * Presses a key with modifiers. They are held for some frames, because egui reads them once a frame.
   * @param {string[]} modifiers
   * @param {string} key
   */
  async shortcut(modifiers, key) {
    this.since = this.lines.length;
    for (const modifier of modifiers) await this.page.keyboard.down(modifier);
    await this.frames(2);
    await this.page.keyboard.press(key);
    await this.frames(2);
    for (const modifier of modifiers) await this.page.keyboard.up(modifier);
  }

  /** @param {string} label */
  async download(label) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.click(label)]);
    return { name: file.suggestedFilename(), buffer: await readFile(await file.path()) };
  }

  /**
   * @param {string} label
   * @param {{name: string, buffer: Buffer}} file
   */
  async upload(label, file) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(label)]);
    await chooser.setFiles({ ...file, mimeType: "application/octet-stream" });
  }

  /**
   * Puts fingers down, moves them, and lifts them when `until` is done.
   * @param {Point[][]} moments The positions of the fingers at each moment.
   * @param {(input: import("playwright-core").CDPSession) => Promise<unknown>} until
   */
  async touch(moments, until = () => this.frames(2)) {
    const input = await this.page.context().newCDPSession(this.page);
    // The events are sent together. On a slow machine, a wait between them would make a long press.
    await Promise.all(
      moments.map((fingers, index) =>
        input.send("Input.dispatchTouchEvent", {
          type: index > 0 ? "touchMove" : "touchStart",
          touchPoints: fingers.map((finger, id) => ({ ...finger, id })),
        }),
      ),
    );
    await until(input);
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await this.frames(2);
  }

  /**
   * Drags a finger up or down over a panel, in three moves. They are in separate frames, because egui reads the pointer once a frame.
   * @param {Point} start
   * @param {number} step The pixels of each move, downwards.
   */
  async swipe({ x, y }, step) {
    const at = (/** @type {number} */ moves) => [{ x, y: y + moves * step }];
    await this.touch([at(0), at(1)], async (input) => {
      for (const moves of [2, 3]) {
        await this.frames(2);
        await input.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ ...at(moves)[0], id: 0 }] });
      }
      // The finger rests before it lifts, so that the panel does not coast.
      await this.frames(10);
    });
  }

  /** Whether the middle of the canvas shows a map, and not the background. */
  async showsMap() {
    const { x, y, width, height } = await this.canvas();
    const picture = await this.page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 60, height: 60 } });
    const pixels = await this.page.evaluate(async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context?.drawImage(image, 0, 0);
      return [...(context?.getImageData(0, 0, image.width, image.height).data ?? [])];
    }, [...picture]);
    let empty = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      if (BACKGROUND.every((value, channel) => Math.abs(pixels[at + channel] - value) < 3)) empty += 4;
    }
    return empty < pixels.length / 10;
  }
}
