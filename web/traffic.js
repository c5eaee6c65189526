// The entities, as last fetched, and where they should be by now.

/**
 * @typedef {{id: string, key: number, protocol: string, model: string, type: string, ecef_m: number[],
 *   lat_deg: number, lon_deg: number, alt_m: number, heading_deg: number, velocity_ned_mps: number[],
 *   age_s: number}} Report
 * @typedef {Report & {sampledMs: number, trail: [number, number][]}} Entity
 */

const METRES_PER_DEGREE = 111195;
const TRAIL_POINTS = 120;
const LONGEST_GUESS_S = 5;

export class Traffic {
  constructor() {
    /** @type {Map<number, Entity>} */
    this.entities = new Map();
  }

  /** @param {Report[]} reports @param {number} askedMs */
  update(reports, askedMs) {
    this.entities = new Map(reports.map((report) => {
      const known = this.entities.get(report.key);
      const trail = known ? known.trail.slice(-TRAIL_POINTS) : [];
      trail.push([report.lat_deg, report.lon_deg]);
      return [report.key, { ...report, sampledMs: askedMs - report.age_s * 1000, trail }];
    }));
  }

  /** @param {string} query */
  matching(query) {
    const wanted = query.trim().toLowerCase();
    return [...this.entities.values()]
      .filter((entity) => `${entity.id} ${entity.model} ${entity.type} ${entity.protocol}`.toLowerCase().includes(wanted))
      .sort((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)) || a.key - b.key);
  }
}

/** @param {Entity} entity @param {number} nowMs @returns {[number, number]} latitude and longitude */
export function placeOf(entity, nowMs) {
  const degrees = Math.min((nowMs - entity.sampledMs) / 1000, LONGEST_GUESS_S) / METRES_PER_DEGREE;
  const [north, east] = entity.velocity_ned_mps;
  return [entity.lat_deg + north * degrees, entity.lon_deg + east * degrees / Math.cos(entity.lat_deg * Math.PI / 180)];
}

/** @param {Entity} entity */
export function kindOf(entity) {
  return entity.type || entity.model.replace(/.*\/|\.xml$/g, "") || entity.protocol;
}
