// Loads the demos, and does for them what only a page can. examples/common/platform/browser.rs calls it.

const parameters = new URLSearchParams(location.search);
const loading = /** @type {HTMLElement} */ (document.querySelector("#loading"));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));

/** @type {{name: string, bytes: Uint8Array} | undefined} */
let upload;

const tilepathPage = {
  /** @param {string} name */
  parameter: (name) => parameters.get(name),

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

/**
 * Downloads and unpacks the program, and moves the bar.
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
  if (link) link.ariaCurrent = "page";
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
