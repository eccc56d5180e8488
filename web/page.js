// Loads the demos, and gives them access to files, keys and warnings. examples/common/platform/browser.rs calls it.

const parameters = new URLSearchParams(location.search);
const touchScreen = matchMedia("(pointer: coarse)");
const loading = /** @type {HTMLElement} */ (document.querySelector("#loading"));
const about = /** @type {HTMLElement} */ (document.querySelector("#about"));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));

/** @type {{name: string, bytes: Uint8Array} | undefined} */
let upload;
let hasUnsavedEdits = false;

const tilepathPage = {
  /** @param {string} name */
  parameter: (name) => parameters.get(name),

  is_touch_screen: () => touchScreen.matches,

  /** @param {boolean} isUnsaved */
  set_unsaved(isUnsaved) {
    hasUnsavedEdits = isUnsaved;
  },

  /**
   * @param {string} name
   * @param {string} text
   */
  download(name, text) {
    const link = document.createElement("a");
    link.download = name;
    link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    link.click();
    URL.revokeObjectURL(link.href);
  },

  ask_for_upload() {
    const input = document.createElement("input");
    input.type = "file";
    input.onchange = async () => {
      const file = input.files?.[0];
      upload = file && { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
    };
    input.click();
  },

  take_upload() {
    const taken = upload;
    upload = undefined;
    return taken;
  },
};

addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdits) event.preventDefault();
});

// Safari on a phone ignores `beforeunload`, so the links ask too.
for (const link of document.querySelectorAll("a")) {
  link.addEventListener("click", (event) => {
    const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!hasUnsavedEdits || opensNewTab) return;
    if (confirm("Your edits are not saved. Leave this demo and lose them?")) hasUnsavedEdits = false;
    else event.preventDefault();
  });
}

/**
 * Whether a key is a shortcut of the browser. The demos keep Ctrl with Z, Y, S, O and A, for the editor.
 * @param {KeyboardEvent} event
 */
function isBrowserKey(event) {
  const { key } = event;
  if (["Control", "Meta", "Alt", "Shift"].includes(key) || event.getModifierState("AltGraph")) return false;
  if (event.ctrlKey || event.metaKey) return !/^[zysoa]$/i.test(key);
  return event.altKey || /^(F\d+|Browser\w+)$/.test(key) || (event.shiftKey && key === "Tab");
}

// Bevy cancels the default action of every key that reaches the canvas, so these keys are stopped before it.
addEventListener("keydown", (event) => isBrowserKey(event) && event.stopPropagation(), { capture: true });

/**
 * Downloads and unpacks the program, and updates the progress bar.
 * @returns {Promise<ArrayBuffer>}
 */
async function fetchProgram() {
  const response = await fetch("demos.bin");
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status} for demos.bin`);
  }
  const size = Number(response.headers.get("Content-Length"));
  let received = 0;
  const count = new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      if (size > 0) bar.value = received / size;
      output.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(count).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** @returns {Promise<void>} */
async function start() {
  const demo = parameters.get("demo") ?? "demo5";
  const link = [...document.links].find((link) => link.search === `?demo=${demo}`);
  // The checksum is only logged, for play.js to compare.
  if (!link && demo !== "checksum") throw new Error(`there is no demo "${demo}". Pick one above`);
  if (link) {
    link.ariaCurrent = "page";
    about.textContent = link.title;
  }
  if (!document.createElement("canvas").getContext("webgl2")) throw new Error("this browser has no WebGL2");
  Object.assign(globalThis, { tilepathPage });
  /** @type {[{default: (options: {module_or_path: ArrayBuffer}) => Promise<unknown>}, ArrayBuffer]} */
  const [glue, program] = await Promise.all([import(new URL("demos.js", location.href).href), fetchProgram()]);
  await glue.default({ module_or_path: program });
  loading.hidden = true;
}

try {
  await start();
} catch (error) {
  loading.textContent = `The demos cannot start: ${error instanceof Error ? error.message : error}.`;
  throw error;
}
