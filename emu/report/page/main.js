// Lays out the panels, and keeps them and the controls in step with the state.

/** @type {Map<Panel, object>} each one's latest drawing, so that an earlier that ends later is dropped */
const drawings = new Map();
let updatesUnderWay = 0;

/** @param {string} id */
function menu(id) {
  return /** @type {HTMLSelectElement} */ (byId(id));
}

/** @param {Panel} panel */
async function drawPanel(panel) {
  const [drawing, section] = [{}, byId(panel.id)];
  drawings.set(panel, drawing);
  if (!panel.isOutline) await shown.loaded;
  const drawn = drawings.get(panel) === drawing ? panel.draw() : [];
  const content = Array.isArray(drawn) ? drawn : await drawn;
  if (drawings.get(panel) !== drawing) return;
  section.hidden = byId(`to-${panel.id}`).hidden = !content.some(Boolean);
  fill(section, [element("h2", {}, panel.title), ...content]);
}

function markChosenFunction() {
  const chosen = shown.now && chosenFunction();
  for (const node of findAll("[data-function]"))
    node.classList.toggle("chosen", node.dataset.function === String(chosen?.index));
}

/** @param {string} id @param {[value: string, text: string][]} options @param {string} chosen */
function fillMenu(id, options, chosen) {
  fill(menu(id), options.map(([value, text]) => element("option", { value }, text)));
  menu(id).value = chosen;
  /** @type {HTMLElement} */ (menu(id).parentElement).hidden = options.length < 2;
}

function showControls() {
  const { subject, now } = shown;
  const title = subject.name || now?.profile.run.command || "";
  document.title = `${title} · Cyclometer`;
  byId("command").textContent = byId("command").title = title;
  byId("cpu").textContent = now?.profile.run.cpu || "";
  fillMenu("benchmark", data.subjects.map(({ name = "", verdict }) => [name, `${name}: ${verdict}`]), title);
  fillMenu("event", offeredEvents().map((name) => [name, name]), eventName());
  fillMenu("region", (subject.profile?.views || []).map(({ region }) => [region || "", region || "whole run"]),
    now?.view.region || "");
  const run = now?.profile.run;
  fill(findAll("footer")[0], [
    run && `Counted exactly, on a model of the CPU, by Cyclometer ${run.version}. Model ${run.cpu}: ${run.accuracy}`]);
}

/** @param {Panel[]} stale */
async function drawPanels(stale) {
  const main = findAll("main")[0];
  main.setAttribute("aria-busy", String(++updatesUnderWay > 0));
  try {
    await Promise.all([shown.loaded, ...stale.map(drawPanel)]);
    await shown.loaded;
    for (const panel of panels) if (!byId(panel.id).hidden) panel.settle?.();
    markChosenFunction();
  } catch (error) {
    main.prepend(warning(`This page could not be shown whole: ${error}`));
  }
  main.setAttribute("aria-busy", String(--updatesUnderWay > 0));
}

/** @param {State} wanted */
function update(wanted) {
  const changed = STATE_KEYS.filter((key) => wanted[key] !== state[key]);
  const isNewView = !shown.subject || changed.includes("benchmark") || changed.includes("region");
  Object.assign(state, wanted);
  if (isNewView) showView();
  const offered = offeredEvents();
  shown.event = eventNamed(offered.includes(state.event) ? state.event : offered[0]);
  showControls();
  return drawPanels(panels.filter(({ watches }) => isNewView || changed.some((key) => watches.includes(key))));
}

async function followAddress() {
  const before = state.function + state.copy;
  await update(stateInAddress());
  if (state.function && state.function + state.copy !== before && !byId("code").hidden) goTo("code");
}

/** @param {KeyboardEvent} event */
function pressAnywhere(event) {
  const isTyping = event.target instanceof HTMLInputElement;
  if (event.key === "/" && !isTyping && byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
  if (event.key === "Escape" && state.zoom && !(isTyping && state.search)) zoomOut();
}

function setUpControls() {
  const root = document.documentElement;
  root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  });
  menu("event").addEventListener("change", () => choose({ event: menu("event").value }));
  menu("region").addEventListener("change", () => choose({ region: menu("region").value }));
  menu("benchmark").addEventListener("change", () => showBenchmark(menu("benchmark").value));
  document.addEventListener("keydown", pressAnywhere);
  window.addEventListener("popstate", followAddress);

  let width = chartWidth();
  window.addEventListener("resize", () => {
    if (width !== chartWidth()) drawPanels(panels.filter(({ watches }) => watches.includes("width")));
    width = chartWidth();
  });
}

function start() {
  panels.sort((a, b) => a.order - b.order);
  fill(findAll("main")[0], panels.map(({ id, title }) =>
    element("section", { id, tabindex: -1, "aria-label": title, hidden: true })));
  fill(findAll("nav")[0], panels.map(({ id, title }) =>
    element("button", { id: `to-${id}`, hidden: true, click: () => goTo(id) }, title)));
  setUpControls();
  followAddress();
}

document.addEventListener("DOMContentLoaded", start);
