// Joins the parts of the page, and keeps what the viewer has chosen.

import { CloseView } from "./close_view.js";
import { Details } from "./details.js";
import { TrafficMap } from "./map.js";
import { element, fetchJson, fillDefinitions, repeat, textElement } from "./page.js";
import { Traffic, kindOf } from "./traffic.js";

const MAX_LISTED = 100;
const search = /** @type {HTMLInputElement} */ (element("search"));
const follow = /** @type {HTMLInputElement} */ (element("follow"));
const traffic = new Traffic();
const details = new Details();
const map = new TrafficMap(select, () => { follow.checked = false; });
/** @type {CloseView | null} */
let closeView = null;
/** @type {number | null} */
let selected = null;
/** @type {import("./traffic.js").Entity[]} */
let shown = [];
let listed = "";
let fitted = false;

function selectedEntity() {
  return selected === null ? undefined : traffic.entities.get(selected);
}

/** @param {number | null} key */
function select(key) {
  selected = key;
  refreshList();
  refreshDetails();
}

/** @param {import("./traffic.js").Entity} entity */
function listItem(entity) {
  const button = document.createElement("button");
  button.append(textElement("span", entity.id), textElement("small", kindOf(entity)));
  button.setAttribute("aria-current", String(entity.key === selected));
  button.addEventListener("click", () => {
    follow.checked = true;
    select(entity.key);
  });
  const item = document.createElement("li");
  item.append(button);
  return item;
}

function refreshList() {
  shown = traffic.matching(search.value);
  const total = `${traffic.entities.size} online`;
  element("count").textContent = (search.value ? `${shown.length} of ${total}` : total) +
    (shown.length > MAX_LISTED ? `; the first ${MAX_LISTED} are listed` : "");
  const first = shown.slice(0, MAX_LISTED);
  // Rebuilding an unchanged list would take the keyboard's focus away.
  const signature = JSON.stringify([selected, first.map((entity) => [entity.key, entity.id])]);
  if (signature !== listed) element("list").replaceChildren(...first.map(listItem));
  listed = signature;
}

async function refreshDetails() {
  const entity = selectedEntity();
  const link = entity && await fetchJson(`page/link/${entity.key}`);
  if (!selectedEntity()) details.hide();
  else if (entity && link && entity.key === selected) details.show(entity, link, [...traffic.entities.values()]);
}

async function refreshTraffic() {
  const askedMs = performance.now();
  const reports = await fetchJson("api/entities");
  if (!reports) {
    element("count").textContent = "The server is not answering";
    return;
  }
  traffic.update(reports, askedMs);
  refreshList();
  if (!fitted && shown.length > 0) map.fit(shown);
  fitted = fitted || shown.length > 0;
}

async function refreshStatus() {
  const status = await fetchJson("page/status");
  if (!status) return;
  document.title = element("server-name").textContent = status.name;
  if (status.tiles && !map.hasTiles) map.showTiles(status.tiles, status.tiles_credit);
  if (status.demo && !closeView) closeView = new CloseView();
  element("alerts").hidden = status.alerts.length === 0;
  element("alerts").textContent = status.alerts.join(". ");
  element("refusals").hidden = status.refusals.length === 0;
  fillDefinitions(element("refusal-list"), status.refusals.map((/** @type {Record<string, string>} */ refusal) => [
    `${refusal.name || refusal.protocol} ${refusal.source}`,
    `${refusal.count} ${refusal.reason.replace(/_/g, " ")}, ${refusal.age_s} s ago`,
  ]));
}

/** @param {number} nowMs */
function drawFrame(nowMs) {
  requestAnimationFrame(drawFrame);
  const entity = selectedEntity();
  if (entity && follow.checked) map.centreOn(entity, nowMs);
  map.draw(shown, selected, nowMs);
  if (closeView) closeView.draw(nowMs);
}

search.addEventListener("input", refreshList);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && shown.length > 0) map.fit(shown);
});
element("deselect").addEventListener("click", () => select(null));
repeat(1000, refreshTraffic);
repeat(1000, refreshDetails);
repeat(3000, refreshStatus);
requestAnimationFrame(drawFrame);
