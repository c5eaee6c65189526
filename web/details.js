// One entity: its state, its link over time, and why its packets were dropped.

import { element, fillDefinitions } from "./page.js";

/** @typedef {import("./traffic.js").Entity} Entity */
/** @typedef {{interval_s: number, history: Record<string, number | null>[], drops: Record<string, number>,
 *   role?: string, received?: number, sent?: number, range_m?: number, source?: string, note?: string}} Link */

const SERIES = { delay_ms: "Delay, ms", jitter_ms: "Jitter, ms", drift_ppm: "Drift, ppm", loss_percent: "Loss, %" };

/** @param {string} title */
function makeChart(title) {
  const canvas = element("charts").appendChild(document.createElement("div")).appendChild(document.createElement("canvas"));
  const ticks = { maxTicksLimit: 4, color: "#93a3b8", font: { size: 10 } };
  const grid = { color: "#222d3b" };
  return new Chart(canvas, {
    type: "line",
    data: { datasets: [{ data: [], borderColor: "#5cb8ff", borderWidth: 1.5, pointRadius: 0 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      plugins: { legend: { display: false }, title: { display: true, text: title, color: "#e6edf5", padding: 2 } },
      scales: {
        x: { type: "linear", max: 0, grid, ticks: { ...ticks, callback: (/** @type {number} */ s) => `${s} s` } },
        y: { beginAtZero: true, suggestedMax: 1, grid, ticks },
      },
    },
  });
}

/** @param {Entity} entity @param {Link} link @param {Entity[]} everyone @returns {[string, string][]} */
function facts(entity, link, everyone) {
  const distances = everyone.filter((other) => other.key !== entity.key)
    .map((other) => Math.hypot(...other.ecef_m.map((metres, axis) => metres - entity.ecef_m[axis])));
  const nearest = distances.reduce((a, b) => Math.min(a, b), Infinity);
  const range = link.range_m || 0;
  const drops = Object.entries(link.drops).map(([reason, count]) => `${count} ${reason.replace(/_/g, " ")}`);
  /** @type {[string, string | false | undefined][]} */
  const rows = [
    ["Protocol", [entity.protocol, link.role].filter(Boolean).join(", ")],
    ["Model", entity.model || entity.type],
    ["Place", `${entity.lat_deg.toFixed(4)}°, ${entity.lon_deg.toFixed(4)}°, ${Math.round(entity.alt_m / 0.3048)} ft`],
    ["Motion", `${Math.round(entity.heading_deg)}°, ${Math.round(Math.hypot(...entity.velocity_ned_mps) * 3600 / 1852)} kt`],
    ["Last update", entity.age_s > 2 && `${entity.age_s.toFixed(0)} s ago`],
    ["Range", range > 0 && `${Math.round(range / 1852)} nm, with ${distances.filter((m) => m < range).length} in it`],
    ["Nearest", nearest < Infinity && `${(nearest / 1852).toFixed(2)} nm`],
    ["Address", link.source],
    ["Packets", link.received !== undefined && `${link.received} from it, ${link.sent} to it`],
    ["Dropped", drops.join(", ") || "none"],
    ["Note", link.note],
  ];
  return /** @type {[string, string][]} */ (rows.filter(([, value]) => value));
}

export class Details {
  constructor() {
    this.charts = Object.entries(SERIES).map(([field, title]) => ({ field, title, chart: makeChart(title) }));
  }

  hide() {
    element("details").hidden = true;
  }

  /** @param {Entity} entity @param {Link} link @param {Entity[]} everyone */
  show(entity, link, everyone) {
    element("details").hidden = false;
    element("details-name").textContent = entity.id;
    fillDefinitions(element("facts"), facts(entity, link, everyone));
    for (const { field, title, chart } of this.charts) {
      const points = link.history.map((point, i) => ({ x: (i + 1 - link.history.length) * link.interval_s, y: point[field] }));
      chart.data.datasets[0].data = points;
      chart.options.plugins.title.text = points.some((point) => point.y !== null) ? title : `${title}: unknown`;
      chart.update();
    }
  }
}
