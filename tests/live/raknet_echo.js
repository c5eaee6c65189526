// An echo on the real RakNet library, for raknet_native.py.
// usage: node raknet_echo.js RAKNET_NATIVE_FOLDER client|server LOOPBACK_PORT PROTOCOL_VERSION
'use strict'

const path = require('path')

const [folder, role, port, version] = process.argv.slice(2)
// Loaded by path: the package looks for it under the running kernel's version, and its own classes hide timestamps.
const { RakClient, RakServer } = require(path.resolve(folder, 'prebuilds/linux-5-x64/node-raknet.node'))

const ID_TIMESTAMP = 27
const FIRST_USER_ID = 134
const HIGH_PRIORITY = 1
const options = { protocolVersion: Number(version), maxConnections: 2 }

/**
 * Returns an application message in the mode that it names, and prints the id of any other.
 * @param {ArrayBuffer} buffer
 * @param {(copy: ArrayBuffer, mode: number) => void} reply
 */
function handle (buffer, reply) {
  const bytes = new Uint8Array(buffer)
  const start = bytes[0] === ID_TIMESTAMP ? 9 : 0
  if (bytes[start] >= FIRST_USER_ID) reply(bytes.slice().buffer, bytes[start + 1])
  else console.log(`event ${bytes[0]}`)
}

const peer = new (role === 'server' ? RakServer : RakClient)('127.0.0.1', Number(port), options)
if (role === 'server') {
  peer.listen((/** @type {[ArrayBuffer, string][]} */ packets) => {
    for (const [buffer, address] of packets) {
      const [host, from] = address.split('/')
      handle(buffer, (copy, mode) => peer.send(host, Number(from), copy, HIGH_PRIORITY, mode, 0, false))
    }
  })
} else {
  peer.listen((/** @type {ArrayBuffer[]} */ buffers) => {
    for (const buffer of buffers) handle(buffer, (copy, mode) => peer.send(copy, HIGH_PRIORITY, mode, 0, false))
  })
  peer.connect()
}
setTimeout(() => {
  peer.close()
  process.exit(1)
}, 90000)
