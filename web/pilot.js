// The pilots' page. src/protocols/flightgear/gateway/page/page_visit.hpp describes its messages.

import { element } from "./page.js";

const ROUND_TRIPS = 30;
const CHECK_MS = 3000;
const STATUS_PAUSE_MS = 1000;
/** The port on which FlightGear listens. It is not the server's, so that both can run on one computer. */
const SIMULATOR_PORT = 5010;

const callsign = /** @type {HTMLInputElement} */ (element("callsign"));
const press = /** @type {HTMLButtonElement} */ (element("press"));

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Opens the conversation, and gives a function that sends a message and waits for its answer.
 * @returns {Promise<(message: string) => Promise<any>>} */
function connect() {
  const socket = new WebSocket(new URL("visit", location.href).href.replace(/^http/, "ws"));
  const lost = new Error("The server does not answer. Reload the page to try again; a code that you have stays valid.");
  /** @type {{resolve: (answer: any) => void, reject: (error: Error) => void}[]} */
  const waiting = [];
  socket.onmessage = (event) => {
    const answer = JSON.parse(event.data);
    const asker = waiting.shift();
    if (asker) answer.error ? asker.reject(new Error(answer.error)) : asker.resolve(answer);
  };
  socket.onclose = () => waiting.splice(0).forEach((asker) => asker.reject(lost));
  /** @param {string} message */
  const ask = (message) => new Promise((resolve, reject) => {
    if (socket.readyState !== WebSocket.OPEN) return reject(lost);
    waiting.push({ resolve, reject });
    socket.send(message);
  });
  return new Promise((resolve, reject) => {
    socket.onopen = () => resolve(ask);
    socket.onerror = () => reject(lost);
  });
}

/** @param {{host: string, port: number}} server */
function showSettings(server) {
  const host = server.host || location.hostname;
  const isIpv6 = host.startsWith("[");
  element("host-warning").hidden = !isIpv6;
  element("settings").textContent = [
    `--callsign=${callsign.value || "CALLSIGN"}`,
    `--multiplay=out,10,${isIpv6 ? "HOST" : host},${server.port}`,
    `--multiplay=in,10,,${SIMULATOR_PORT}`,
  ].join("\n");
}

/** @param {(message: string) => Promise<any>} ask @returns {Promise<number>} the least round trip in milliseconds */
async function checkLink(ask) {
  let roundTripMs = 0;
  for (let count = 1; count <= ROUND_TRIPS; count++) {
    const { nonce } = await ask("ping");
    roundTripMs = (await ask(`pong ${nonce}`)).round_trip_ms;
    /** @type {HTMLProgressElement} */ (element("progress")).value = count / ROUND_TRIPS;
    await pause(CHECK_MS / ROUND_TRIPS - 2 * roundTripMs);
  }
  element("link").textContent = `Your ping is ${roundTripMs.toFixed(0)} ms.`;
  return roundTripMs;
}

/** @param {{code: string, minutes: number, admitted: boolean, ipv6: boolean}} ticket @param {number} [hours] */
function showTicket(ticket, hours) {
  const when = `within ${ticket.minutes} minutes`;
  const ipv6 = ticket.ipv6 ? "This browser uses IPv6 and FlightGear cannot, so their paths differ. " : "";
  element("instruction").textContent = ticket.admitted
    ? `This address is admitted for ${hours} hours. If FlightGear uses another line, type this in its chat ${when}:`
    : `${ipv6}Once FlightGear runs, type this in its chat ${when}:`;
  element("code").textContent = `/join ${ticket.code}`;
  element("result").textContent = "";
  element("ticket").hidden = false;
}

/** @param {boolean} samePath @param {number} roundTripMs */
function showJoined(samePath, roundTripMs) {
  element("result").className = samePath ? "good" : "warning";
  element("result").textContent = samePath
    ? "Your simulator is connected, and its link is measured. You can close this page."
    : "Your simulator is connected, but by another path than this browser, so the check counts only as a guess. "
      + `If both use one Internet line, type /ping ${roundTripMs.toFixed(0)} in the chat.`;
}

/** @param {unknown} error */
function showProblem(error) {
  element("problem").textContent = /** @type {Error} */ (error).message;
  element("problem").hidden = false;
}

async function visit() {
  const ask = await connect();
  const server = await ask(`open ${location.hash.slice(1, 100)}`);
  element("title").textContent = document.title = `Fly on ${server.server}`;
  element("commands").hidden = !server.compensates;
  if (server.callsign) {
    callsign.value = server.callsign;
    callsign.readOnly = true;
    press.textContent = "Let me in";
  }
  callsign.oninput = () => showSettings(server);
  showSettings(server);
  element("steps").hidden = false;
  element("join").onsubmit = (event) => event.preventDefault();

  const roundTripMs = await checkLink(ask);
  let isWaiting = false;
  element("join").onsubmit = (event) => {
    event.preventDefault();
    ask(`finish ${callsign.value}`).then((ticket) => {
      showTicket(ticket, server.hours);
      isWaiting = true;
    }, showProblem);
  };
  press.disabled = false;
  // Asking also keeps the connection open while the pilot takes their time.
  for (;;) {
    await pause(STATUS_PAUSE_MS);
    const status = await ask("status").catch((error) => {
      if (element("result").textContent && !isWaiting) return null;
      throw error;
    });
    if (!status) return;
    if (isWaiting && status.joined) showJoined(status.same_path, roundTripMs);
    isWaiting = isWaiting && !status.joined;
  }
}

// Another invitation differs only after the #, which would not load the page again by itself.
addEventListener("hashchange", () => location.reload());
visit().catch(showProblem);
