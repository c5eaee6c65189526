// The map. Leaflet pans, zooms and loads tiles; the traffic is one canvas, since thousands of markers would crawl.

import { element, textElement, traceAircraft } from "./page.js";
import { placeOf } from "./traffic.js";

/** @typedef {import("./traffic.js").Entity} Entity */
/** @typedef {{entity: Entity, x: number, y: number}} Mark */

/** @type {Record<string, string>} */
const COLOURS = { flightgear: "#5cb8ff", xpmp2: "#ffd35c", native: "#4fdc9b" };
const GRID_STEPS_DEG = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30];
/** With more in view, only the selected entity has a label and a trail. */
const CROWD = 150;

export class TrafficMap {
  /** @param {(key: number | null) => void} onSelect @param {() => void} onDrag */
  constructor(onSelect, onDrag) {
    const options = { center: [20, 0], zoom: 2, minZoom: 1, maxZoom: 19, zoomAnimation: false, worldCopyJump: true };
    this.map = L.map("map", options);
    L.control.scale().addTo(this.map);
    this.canvas = element("map").appendChild(document.createElement("canvas"));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    /** @type {Mark[]} */
    this.marks = [];
    /** @type {Map<string, HTMLCanvasElement>} */
    this.icons = new Map();
    this.hasTiles = false;
    this.map.on("click", (/** @type {any} */ event) => onSelect(this.keyNear(event.containerPoint)));
    this.map.on("dragstart", onDrag);
    new ResizeObserver(() => this.resize()).observe(element("map"));
  }

  resize() {
    this.map.invalidateSize();
    const { x, y } = this.map.getSize();
    Object.assign(this.canvas, { width: x * devicePixelRatio, height: y * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${x}px`, height: `${y}px` });
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }

  /** @param {string} url @param {string} credit */
  showTiles(url, credit) {
    L.tileLayer(url, { attribution: textElement("span", credit).outerHTML, opacity: 0.55, maxZoom: 19 }).addTo(this.map);
    this.hasTiles = true;
  }

  /** @param {Entity[]} entities */
  fit(entities) {
    this.map.fitBounds(entities.map((entity) => [entity.lat_deg, entity.lon_deg]), { padding: [40, 40], maxZoom: 12 });
  }

  /** @param {Entity} entity @param {number} nowMs */
  centreOn(entity, nowMs) {
    this.map.panTo(placeOf(entity, nowMs), { animate: false });
  }

  /** @param {{x: number, y: number}} point */
  keyNear(point) {
    const distance = (/** @type {Mark} */ mark) => Math.hypot(mark.x - point.x, mark.y - point.y);
    const near = this.marks.filter((mark) => distance(mark) < 18).sort((a, b) => distance(a) - distance(b));
    return near.length > 0 ? near[0].entity.key : null;
  }

  /** @param {Entity[]} entities @param {number | null} selected @param {number} nowMs */
  draw(entities, selected, nowMs) {
    const { context } = this;
    const size = this.map.getSize();
    const corner = this.map.getPixelBounds().min;
    const centreLon = this.map.getCenter().lng;
    const project = (/** @type {[number, number]} */ [lat, lon]) =>
      this.map.project([lat, lon + Math.round((centreLon - lon) / 360) * 360]).subtract(corner);
    context.clearRect(0, 0, size.x, size.y);
    context.font = "12px system-ui, sans-serif";
    if (!this.hasTiles) this.drawGrid();

    this.marks = [];
    for (const entity of entities) {
      const { x, y } = project(placeOf(entity, nowMs));
      if (x > -20 && y > -20 && x < size.x + 20 && y < size.y + 20) this.marks.push({ entity, x, y });
    }
    const crowded = this.marks.length > CROWD;
    const featured = this.marks.filter((mark) => !crowded || mark.entity.key === selected);
    for (const mark of featured) this.drawTrail(mark, project, size.x);
    for (const { entity, x, y } of this.marks) {
      const icon = this.icon(COLOURS[entity.protocol] || "#ddd", entity.heading_deg, crowded ? 6 : 11);
      const half = icon.width / devicePixelRatio / 2;
      context.drawImage(icon, Math.round(x - half), Math.round(y - half), 2 * half, 2 * half);
    }
    this.drawLabels(featured, selected);
  }

  /** Copying a prepared picture is many times quicker than filling an outline.
   * @param {string} colour @param {number} headingDeg @param {number} size */
  icon(colour, headingDeg, size) {
    const heading = Math.round(headingDeg / 5) * 5;
    const name = `${colour} ${heading} ${size}`;
    let icon = this.icons.get(name);
    if (!icon) {
      const half = Math.round(size * devicePixelRatio);
      icon = Object.assign(document.createElement("canvas"), { width: 2 * half, height: 2 * half });
      const context = /** @type {CanvasRenderingContext2D} */ (icon.getContext("2d"));
      context.fillStyle = colour;
      traceAircraft(context, half, half, heading, half);
      context.fill();
      this.icons.set(name, icon);
    }
    return icon;
  }

  /** @param {Mark} mark @param {(place: [number, number]) => {x: number, y: number}} project @param {number} width */
  drawTrail(mark, project, width) {
    const { context } = this;
    context.beginPath();
    context.moveTo(mark.x, mark.y);
    for (const { x, y } of mark.entity.trail.map(project).reverse()) {
      if (Math.abs(x - mark.x) < 2 * width) context.lineTo(x, y);
    }
    context.strokeStyle = `${COLOURS[mark.entity.protocol] || "#dddddd"}70`;
    context.stroke();
  }

  /** @param {Mark[]} marks @param {number | null} selected */
  drawLabels(marks, selected) {
    const { context } = this;
    /** @type {Mark[]} */
    const labelled = [];
    context.fillStyle = context.strokeStyle = "#e6edf5";
    for (const mark of marks.sort((a, b) => Number(b.entity.key === selected) - Number(a.entity.key === selected))) {
      if (labelled.some((other) => Math.abs(other.x - mark.x) < 60 && Math.abs(other.y - mark.y) < 13)) continue;
      labelled.push(mark);
      context.fillText(mark.entity.id, mark.x + 19, mark.y + 4);
      if (mark.entity.key !== selected) continue;
      context.beginPath();
      context.arc(mark.x, mark.y, 15, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  drawGrid() {
    const { context } = this;
    const view = this.map.getBounds();
    const step = GRID_STEPS_DEG.find((degrees) => degrees * 9 > view.getEast() - view.getWest()) || 30;
    const name = (/** @type {number} */ degrees) => `${Number(degrees.toFixed(4))}°`;
    context.fillStyle = "#5d6e85";
    context.strokeStyle = "#1d2836";
    context.beginPath();
    for (let lon = Math.ceil(view.getWest() / step) * step; lon < view.getEast(); lon += step) {
      const { x } = this.map.latLngToContainerPoint([0, lon]);
      context.rect(x, -1, 0, this.canvas.height);
      context.fillText(name(lon - Math.round(lon / 360) * 360), x + 4, 14);
    }
    for (let lat = Math.ceil(view.getSouth() / step) * step; lat < Math.min(view.getNorth(), 85); lat += step) {
      const { y } = this.map.latLngToContainerPoint([lat, 0]);
      context.rect(-1, y, this.canvas.width, 0);
      context.fillText(name(lat), 4, y - 4);
    }
    context.stroke();
  }
}
