// The kernel's worker. It starts Python while the page is still drawing the notebook, and then
// becomes the worker that JupyterLite asks for. See "Live lessons" in docs/architecture.md.
const LIBRARY = "/lib/library.zip";
const tell = (news) => postMessage({ lesson: news });

async function download(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (!response?.ok) throw new Error(`${address} could not be fetched.`);
  return response;
}

// Pyodide's lock lists each file's SHA-256 in hexadecimal, and fetch wants it in base 64.
const integrity = (hex) => `sha256-${btoa(hex.replace(/../g, (byte) => String.fromCharCode(`0x${byte}`)))}`;

// At each binary module, the linker goes through its whole table of symbols for those with no address.
// It still finds a symbol that is moved to the table's prototype, but no longer goes through it.
function shelveSymbols(table) {
  const shelved = Object.create(Object.getPrototypeOf(table));
  for (const name of Object.keys(table).filter((name) => table[name].value)) {
    shelved[name] = table[name];
    delete table[name];
  }
  Object.setPrototypeOf(table, shelved);
}

async function prepare() {
  const fresh = { cache: "no-cache" }; // these two change when the site is published again
  const { address, wanted, unwanted, precompiled } = await (await download("python.json", fresh)).json();
  const indexURL = new URL(address, location).href;
  const { info, packages: lock } = await (await download(`${indexURL}pyodide-lock.json`)).json();
  const names = new Set(wanted);
  for (const name of names) lock[name].depends.forEach((other) => names.add(other.replaceAll("_", "-")));
  const packages = [...names].filter((name) => !unwanted.includes(name)).map((name) => lock[name]);

  let done = 0;
  const steps = packages.length + 2;
  const counted = (promise) => promise.then((value) => (tell({ words: "Loading Python…", progress: ++done / steps }), value));
  const bytes = (...request) => counted(download(...request).then((response) => response.arrayBuffer()));
  const shelf = await self.caches?.open(`pacbayes-${info.version}`).catch(() => null); // none over plain HTTP
  // What an earlier visit compiled, or else the site's build. Python can start with neither.
  const published = async (name) =>
    new Response((await download(`${name}-${info.version}.bin`)).body.pipeThrough(new DecompressionStream("gzip")));
  const kept = async (name) => (await shelf?.match(name) ?? (precompiled ? await published(name) : null))?.blob();
  const [bytecode, booting] = ["bytecode", "stdlib"].map((name) => kept(name).catch(() => undefined));
  const stdlib = await booting;
  const options = { indexURL, stdLibURL: stdlib && URL.createObjectURL(stdlib) };
  const booted = counted(import(`${indexURL}pyodide.mjs`).then((makers) => makers.loadPyodide(options)));
  const [pyodide, library, ...archives] = await Promise.all([
    booted,
    bytes("library.zip", fresh),
    ...packages.map((p) => bytes(indexURL + p.file_name, { integrity: integrity(p.sha256) })),
  ]);
  for (const { name } of packages) pyodide.loadedPackages[name] = "default channel";

  const compiled = await (await bytecode)?.arrayBuffer();
  pyodide.registerJsModule("lesson_page", {
    compiled,
    starting: (progress) => tell({ words: "Starting Python…", progress }),
    archives,
    linked: () => shelveSymbols(pyodide._module.GOT),
    keep: (name, data) => shelf?.put(name, new Response(data)).catch(() => {}),
    download: (name, data) => tell({ file: new File([data], name) }),
  });
  pyodide.FS.writeFile(LIBRARY, new Uint8Array(library));
  pyodide.runPython(`import sys; sys.path.append("${LIBRARY}"); import pacbayes_browser`);
  return pyodide;
}

// If Pyodide's own binary fails to arrive, Pyodide only logs that, and waits for ever.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = (...given) => instantiateStreaming(...given).catch((error) => {
  tell({ fault: error.message });
  throw error;
});

const python = prepare();
python.then(() => tell({ ready: true }), (error) => tell({ fault: error.message || error.type }));

// The page's first message names the kernel's own script, which then asks for Pyodide.
addEventListener("message", ({ data: script }) => importScripts(script), { once: true });
self.loadPyodide = () => python;
