// node-metaverse on the vectors that lludp.cpp measures: node node_metaverse.js NODE_METAVERSE_FOLDER VECTORS_FILE
'use strict';

const fs = require('fs');
const path = require('path');

const [folder, vectorsFile] = process.argv.slice(2);
require(path.resolve(folder, 'dist/lib/index'));
const { Packet } = require(path.resolve(folder, 'dist/lib/classes/Packet'));

/** @type {string} */
const vectors = fs.readFileSync(vectorsFile, 'utf8');
const datagrams = vectors.trim().split('\n').map((line) => JSON.parse(line))
  .filter((vector) => vector.cross_check === 'agree').map((vector) => Buffer.from(vector.hex, 'hex'));
const ignore = () => {};

/** @param {Buffer} datagram */
function decode(datagram) {
  const packet = new Packet();
  packet.readFromBuffer(datagram, 0, ignore, ignore);
  return packet;
}

/** @param {Buffer} datagram */
function decodeAndEncode(datagram) {
  const packet = decode(datagram);
  return packet.writeToBuffer(Buffer.allocUnsafe(packet.getSize()), 0);
}

/**
 * @param {(datagram: Buffer) => unknown} handle
 * @returns {number} Messages per CPU second, over two of those.
 */
function rate(handle) {
  const start = process.cpuUsage();
  let messages = 0;
  for (;;) {
    datagrams.forEach((datagram) => handle(datagram));
    messages += datagrams.length;
    const { user, system } = process.cpuUsage(start);
    if (user + system > 2e6) return Math.round(messages / (user + system) * 1e6);
  }
}

for (const handle of [decode, decodeAndEncode]) {
  rate(handle); // Lets the compiler warm up.
  const rates = [rate(handle), rate(handle), rate(handle)].sort((a, b) => a - b);
  console.log(`${handle.name}: ${rates[1]} messages per CPU second (${rates[0]} to ${rates[2]})`);
}
