// One server of the key-value store: the shipped Raft chart, a Map, and a file for its log.
import { open, readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { deploy } from 'quorate/cluster';
import { raft } from 'quorate/machines';
import { nats } from 'quorate/nats';

const { servers, subject, folder, id, members } = JSON.parse(process.argv[2]);

async function flush(path, flags, text) {
  const file = await open(path, flags);
  try {
    if (text !== undefined) await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** A rename replaces the file whole, so a kill in the middle of a save leaves the old text. */
const fileStorage = (path) => ({
  load: () =>
    readFile(path, 'utf8').catch((error) => {
      if (error.code !== 'ENOENT') throw error;
    }),
  async save(text) {
    await flush(`${path}.new`, 'w', text);
    await rename(`${path}.new`, path);
    await flush(dirname(path), 'r');
  },
});

const connection = await connect({ servers });
const actor = await deploy(raft, {
  id,
  members,
  transport: nats(connection, `${subject}.raft`),
  storage: fileStorage(join(folder, `${id}.json`)),
  // The election timeouts follow from this, and must outlast a save on a busy disk.
  leaseMs: 2000,
  // Peers are killed on purpose here, so the reports of that are left out.
  onProblem: () => {},
});

const store = new Map();
/** The requests of this server's clients, by their reply subjects, which are unique. */
const waiting = new Map();

// Every server applies every command, from the first one again after a restart.
actor.on('applied', ({ entry: { serial, command } }) => {
  if (serial === 0) return;
  const { type, key, value, reply } = command;
  if (type === 'put') store.set(key, value);
  waiting.get(reply)?.respond(JSON.stringify(type === 'get' ? (store.get(key) ?? null) : null));
  waiting.delete(reply);
});

// A get goes through the log too. Answered from the Map at once, it could return a stale value.
connection.subscribe(`${subject}.client.${id}`, {
  callback(error, request) {
    if (error) throw error;
    waiting.set(request.reply, request);
    actor.send({ type: 'submit', command: { ...request.json(), reply: request.reply } });
  },
});

actor.on('elected', ({ term }) => process.send({ term }));
process.on('disconnect', () => process.exit());
