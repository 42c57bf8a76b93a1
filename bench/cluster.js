/**
 * Locks and leadership beside redlock, advisory locks, proper-lockfile and broadcast-channel, as real
 * processes on default settings. Needs nats-server, redis-server and PostgreSQL.
 *
 *     node bench/cluster.js [--quick] [contention] [alone] [script] [failover] [stability] [memory] [traffic]
 */
import { parseArgs } from 'node:util';
import { failover, stability } from './cluster/elections.js';
import { memory, traffic } from './cluster/footprint.js';
import { alone, contention, script } from './cluster/throughput.js';

const { positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});

const sections = { contention, alone, script, failover, stability, memory, traffic };
const unknown = positionals.find((name) => !Object.hasOwn(sections, name));
if (unknown) throw new Error(`There is no section "${unknown}", only ${Object.keys(sections)}.`);
for (const name of positionals.length > 0 ? positionals : Object.keys(sections))
  await sections[name]();
