// The client for lludp_node_metaverse.py: node lludp_client.js NODE_METAVERSE_FOLDER PORT CHATS
'use strict';

const path = require('path');

const [folder, port, chats] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
/** @param {string} name */
const load = (name) => require(path.resolve(folder, 'dist/lib', name));
load('index');
const { Circuit } = load('classes/Circuit');
const { UUID } = load('classes/UUID');
const { Message } = load('enums/Message');
const { PacketFlags } = load('enums/PacketFlags');
const classes = load('classes/MessageClasses');

const circuit = new Circuit();
const agent = { AgentID: UUID.random(), SessionID: UUID.random() };

/**
 * Sends a reliable message and waits for its ack.
 * @param {string} name
 * @param {object} blocks
 * @returns {Promise<void>}
 */
function send(name, blocks) {
  const message = Object.assign(new classes[`${name}Message`](), blocks);
  return circuit.waitForAck(circuit.sendMessage(message, PacketFlags.Reliable), 60000);
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function main() {
  circuit.ipAddress = '127.0.0.1';
  circuit.port = port;
  circuit.init();
  await new Promise((resolve) => circuit.client.bind(0, '127.0.0.1', resolve));

  /** @type {{region: string, echoes: string[], objects: number[]}} */
  const seen = { region: '', echoes: [], objects: [] };
  circuit.subscribeToMessages([Message.ChatFromSimulator], (/** @type {any} */ packet) =>
    seen.echoes.push(packet.message.ChatData.Message.toString()));
  circuit.subscribeToMessages([Message.ImprovedTerseObjectUpdate], (/** @type {any} */ packet) =>
    seen.objects.push(packet.message.ObjectData[0].Data.readUInt32LE(0)));
  const handshake = circuit.waitForMessage(Message.RegionHandshake, 60000);
  const arrival = circuit.waitForMessage(Message.AgentMovementComplete, 60000);

  await send('UseCircuitCode', { CircuitCode: { Code: 4242, SessionID: agent.SessionID, ID: agent.AgentID } });
  await send('CompleteAgentMovement', { AgentData: { ...agent, CircuitCode: 4242 } });
  seen.region = (await handshake).RegionInfo.SimName.toString();
  await send('RegionHandshakeReply', { AgentData: agent, RegionInfo: { Flags: 0 } });
  await arrival;

  const acks = [];
  for (let i = 1; i <= chats; i++) {
    acks.push(send('ChatFromViewer', { AgentData: agent, ChatData: { Message: Buffer.from(`chat ${i}`), Type: 1, Channel: i } }));
    await pause(10);
  }
  await Promise.all(acks);
  while (seen.echoes.length < chats || seen.objects.length < chats) await pause(50);

  const goodbye = circuit.waitForMessage(Message.LogoutReply, 60000);
  send('LogoutRequest', { AgentData: agent });
  await goodbye;
  // Time to acknowledge LogoutReply again, should the first ack be lost.
  await pause(2000);
  console.log(JSON.stringify(seen));
  process.exit(0);
}

main();
