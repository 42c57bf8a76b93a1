/**
 * Deploys the outbox with its bug, stalls the database, and records each node in a file of its own.
 *
 *     npx tsx main.ts
 *     npx quorate run *.ndjson --algorithm outbox.ts
 */
import { createWriteStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { deploy, memory, type Transport } from 'quorate/cluster';
import outbox from './outbox.js';

const STALL_MS = 550;
const members = { client: ['browser'], service: ['api'], db: ['db'], payments: ['payments'] };
const network = memory();

/** While this is pending, the database reads nothing. */
let stall: Promise<void> = Promise.resolve();
const stalling: Transport = {
  connect: (id, inbox) =>
    network.connect(id, {
      receive: (frame) => void stall.then(() => inbox.receive(frame)),
      fail: (error) => inbox.fail(error),
    }),
};

const nodes = await Promise.all(
  Object.values(members).map(([id]) => {
    const file = createWriteStream(`${id}.ndjson`);
    const transport = id === 'db' ? stalling : network;
    const record = (line: string): boolean => file.write(line);
    return deploy(outbox, { id, members, transport, options: { bug: true }, record });
  }),
);
const [browser, , , payments] = nodes;
payments.on('charged', () => console.log('charged'));

await sleep(1000);
stall = sleep(STALL_MS);
browser.send({ type: 'order' });
await sleep(2000);
await Promise.all(nodes.map((node) => node.stop()));
