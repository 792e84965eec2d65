// A live lesson's page: start Python early, run the cells, show progress and keep the learner's edits.
import "./deck.js"; // it gives a slider's handle its name and value

const bar = document.getElementById("lesson-bar");
const [meter, status] = ["progress", "[role=status]"].map((part) => bar.querySelector(part));
const asked = new URLSearchParams(location.search);
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// `progress` runs from 0 to 1, and is left out when there is nothing to wait for. A bar with no value
// would be animated, and on a slow machine that takes seconds from Python.
function say(words, progress) {
  if (bar.className === "failed") return;
  if (status.textContent !== words) status.textContent = words;
  meter.hidden = progress === undefined;
  meter.value = progress ?? 0;
}

function fail(words) {
  say(words);
  bar.className = "failed";
}

function download(file) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name }).click();
}

async function until(find, what) {
  for (let tries = 0; !find(); tries++) {
    if (tries === 1200) fail(`${what} has not opened. Check your connection, and reload the page.`);
    await pause(50);
  }
  return find();
}

// JupyterLite makes the kernel's worker once the notebook is drawn. It gets one that has a head start.
const BrowserWorker = Worker;
let python = startPython(), spare = python.worker;
window.Worker = function (script) {
  const worker = spare ?? (python = startPython()).worker;
  spare = null;
  worker.postMessage(String(script));
  return worker;
};

function startPython() {
  const worker = new BrowserWorker(new URL("python.js", import.meta.url));
  const fault = (why) => fail(`Python did not start. Check your connection, and reload the page. (${why})`);
  worker.addEventListener("error", (event) => fault(event.message ?? "python.js could not be fetched."));
  const ready = new Promise((resolve) => worker.addEventListener("message", ({ data: { lesson: news } }) => {
    if (!news) return;
    if (news.fault) fault(news.fault);
    else if (news.file) download(news.file);
    else if (news.ready) resolve(say("Python has started.", spare ? 1 : undefined));
    else say(news.words, news.progress);
  }));
  return { worker, ready };
}

// One cell at a time, so that each still stays until its turn and the page does not scroll.
async function runCells({ content, sessionContext }) {
  const cells = content.widgets.filter((cell) => cell.model.type === "code");
  let errors = 0;
  for (const [place, cell] of cells.entries()) {
    say("Running the lesson…", place / cells.length);
    cell.node.style.setProperty("--held", `${cell.node.offsetHeight}px`);
    const reply = cell.isDisposed || await cell.constructor.execute(cell, sessionContext).catch(() => {});
    errors += reply?.content?.status === "error";
  }
  say(errors ? `Ready, but ${errors} of the cells raised an error.` : "Ready.");
  // Every cell now takes its true height (see lesson.css). The one in the middle of the screen stays there.
  const box = (cell) => cell.node.getBoundingClientRect();
  const middle = content.widgets.find((cell) => box(cell).bottom > innerHeight / 2) ?? content.widgets[0];
  const { top } = box(middle);
  bar.className ||= "ready";
  content.outerNode.scrollBy(0, box(middle).top - top);
}

// This comes before the notebook's own listener, which would take new outputs for unsaved work.
let unsaved = () => false;
addEventListener("beforeunload", (event) => (unsaved() ? event.preventDefault() : event.stopImmediatePropagation()));

// Only an edit is saved. So a lesson that was merely opened follows the site when it is published again.
function keepEdits(context) {
  const text = () => JSON.stringify([...context.model.cells].map((cell) => [cell.type, cell.sharedModel.source]));
  let kept = text();
  const save = async () => {
    const now = text();
    if (now !== kept) await context.save().then(() => (kept = now), () => pause(10_000)); // it says why
  };
  unsaved = () => text() !== kept;
  (async () => { for (;;) await pause(500).then(save); })();
}

async function startAgain({ context }, contents) {
  const aside = context.path.replace(/\.ipynb$/, `_${new Date().toISOString().replace(/:|\..*/g, "")}.ipynb`);
  if (!confirm(`Open a fresh copy of this lesson? Your work will be kept as ${aside}, under File > Open.`)) return;
  await contents.save(aside, { type: "notebook", format: "json", content: context.model.toJSON() });
  await contents.delete(context.path);
  location.reload();
}

// A key that is pressed on a control or a fold-out reaches it, but not the notebook's shortcuts.
addEventListener("keydown", (event) => {
  const { target, key, ctrlKey, metaKey, shiftKey } = event;
  const control = target.closest?.(".pacbayes-explorer, .jp-Cell summary");
  const its = !(ctrlKey || metaKey || key === "Escape" || (shiftKey && key === "Enter"));
  if (!control || !target.toggleAttribute("data-lm-suppress-shortcuts", its)) return;
  control.addEventListener("keydown", (e) => e === event && e.stopPropagation(), { once: true });
}, true);

// The notebook points each relative link into its own files, or at a blob if the learner has edited that
// file. Lead it to the live lesson, or to the docs.
for (const type of ["pointerdown", "click"]) {
  addEventListener(type, (event) => {
    const link = event.target.closest?.(".jp-Cell a[data-commandlinker-args]");
    if (!link) return;
    const { path, id } = JSON.parse(link.dataset.commandlinkerArgs);
    const lesson = `index.html?path=${encodeURIComponent(path)}${id}`;
    link.href = path.endsWith(".ipynb") ? lesson : link.href.replace("/live/files/docs/", "/docs/");
    event.stopPropagation();
  }, true);
}

const app = await until(() => window.jupyterapp, "JupyterLite");
const panel = await until(() => app.shell.currentWidget?.context?.isReady && app.shell.currentWidget, "The lesson");
const { context, content } = panel;
new ResizeObserver(() => app.shell.update()).observe(bar);
keepEdits(context);
const linked = content.widgets.find((cell) => cell.model.id === asked.get("cell"));
linked?.ready.then(() => {
  content.activeCellIndex = content.widgets.indexOf(linked); // or else the title would stay selected with it
  content.scrollToCell(linked, "start");
});
const lesson = context.path.match(/^(\d\d(?:_[a-z]+)+)\.ipynb$/);
if (lesson) bar.querySelector("#lesson-page").href = `../../notebooks/${lesson[1]}.html`;
Object.assign(bar.querySelector("#lesson-again"), { disabled: !lesson, onclick: () => startAgain(panel, app.serviceManager.contents) });
Object.assign(bar.querySelector("#lesson-download"), {
  disabled: false,
  onclick: () => download(new File([JSON.stringify(context.model.toJSON(), null, 1)], context.path.split("/").pop())),
});
await Promise.all([python.ready, panel.sessionContext.ready]);
await runCells(panel);
