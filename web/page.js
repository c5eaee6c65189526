// Small helpers for the page. Text from the network only ever goes in through textContent.

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} text */
export function textElement(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

/** @param {HTMLElement} list @param {[string, string][]} pairs */
export function fillDefinitions(list, pairs) {
  list.replaceChildren(...pairs.flatMap(([term, value]) => [textElement("dt", term), textElement("dd", value)]));
}

/** @param {string} path @returns {Promise<any>} null if the server does not answer */
export async function fetchJson(path) {
  try {
    const response = await fetch(path);
    return response.ok ? await response.json() : null;
  } catch (error) {
    return null;
  }
}

/** Runs `work` again and again, but not while the page is hidden.
 * @param {number} pauseMs @param {() => Promise<void>} work */
export function repeat(pauseMs, work) {
  work().finally(() => setTimeout(() => requestAnimationFrame(() => repeat(pauseMs, work)), pauseMs));
}

const OUTLINE = [[0, 1], [0.12, 0.35], [0.75, -0.35], [0.14, -0.3], [0.36, -0.9], [0, -0.75]];
const BOTH_SIDES = [...OUTLINE, ...OUTLINE.slice(1, -1).reverse().map(([x, y]) => [-x, y])];

/** Adds an aircraft's outline to the current path.
 * @param {CanvasRenderingContext2D} context @param {number} x @param {number} y
 * @param {number} headingDeg @param {number} size */
export function traceAircraft(context, x, y, headingDeg, size) {
  const sin = Math.sin(headingDeg * Math.PI / 180) * size;
  const cos = Math.cos(headingDeg * Math.PI / 180) * size;
  context.moveTo(x + sin, y - cos);
  for (const [right, ahead] of BOTH_SIDES) context.lineTo(x + right * cos + ahead * sin, y + right * sin - ahead * cos);
  context.lineTo(x + sin, y - cos);
}
