/**
 * Processes share a counter through a lock while faults strike them. docs/embedding.md has more.
 *
 *     node bench/cluster/soak.js [--faults 200] [--seed 1] [--polite] [--no-token-check] [--lease MS]
 *                                [--open local|redis|nats|postgres] [--data-loss]
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Random } from 'quorate/core';
import { Counter } from './counter.js';
import { dataLossFaults, harshFaults, politeFaults, scalingFaults } from './faults.js';
import { until } from './processes.js';
import { Replicas } from './replicas.js';
import { startTransport } from './transports.js';

const MEMBERS = ['a', 'b', 'c'];
const DEFAULT_LEASE_MS = 8000;
/** Most harsh faults cost a few leases, so they run on a short one. */
const SHORT_LEASE_MS = 600;
/** A process must be able to start while the others are paused for less than a lease. */
const DATA_LOSS_LEASE_MS = 4000;

/** The counts of the result that must be 0. */
export const FAILURES = [
  'lostUpdates',
  'sharedTokens',
  'sharedTerms',
  'fallingTokens',
  'fallingTerms',
  'crashes',
];

/** Takes the kinds of fault in turn. Throws if service does not resume after one. */
export async function soak({
  faults: count,
  checksTokens = true,
  polite = false,
  dataLoss = false,
  seed = 1,
  onFault = () => {},
  ...more
}) {
  const leaseMs =
    more.leaseMs ?? (polite ? undefined : dataLoss ? DATA_LOSS_LEASE_MS : SHORT_LEASE_MS);
  const { open } = more;
  if (dataLoss && !open) throw new Error('Only an open group has data to lose. Add --open.');
  const { broker, data, settings, stop } = await startTransport(open ?? 'nats');
  const counter = new Counter(checksTokens);
  const replicas = new Replicas(counter, {
    ...settings,
    members: open ? undefined : MEMBERS,
    leaseMs,
    expected: polite ? [] : ['link-reset', 'slow-link', 'transport'],
  });
  const random = new Random(seed);
  const world = { counter, replicas, broker, data, random, leaseMs: leaseMs ?? DEFAULT_LEASE_MS };
  const faults = Object.entries(
    dataLoss
      ? dataLossFaults(world)
      : {
          ...(polite ? {} : harshFaults(world)),
          ...politeFaults(world),
          ...(open && scalingFaults(world)),
        },
  );
  try {
    for (const id of MEMBERS) replicas.start(id);
    await replicas.served();
    for (let nth = 0; nth < count; nth++) {
      const [name, inject] = faults[nth % faults.length];
      await sleep(random.below(100));
      await until(() => replicas.workers.has(counter.leader), 'a leader');
      await inject()
        .then(() => replicas.served())
        .catch((cause) =>
          Promise.reject(new Error(`Fault ${nth + 1}, ${name}\n${replicas.statuses}`, { cause })),
        );
      onFault(nth + 1, name);
    }
  } finally {
    await Promise.all(replicas.ids.map((id) => replicas.kill(id)));
    await stop();
  }
  return { faults: count, ...counter.result, crashes: replicas.crashes };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values } = parseArgs({
    options: {
      faults: { type: 'string', default: '200' },
      seed: { type: 'string', default: '1' },
      lease: { type: 'string' },
      open: { type: 'string' },
      polite: { type: 'boolean' },
      'data-loss': { type: 'boolean' },
      'no-token-check': { type: 'boolean' },
    },
  });
  // A signal would otherwise end this process and leave its servers running.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  const result = await soak({
    faults: Number(values.faults),
    seed: Number(values.seed),
    leaseMs: values.lease && Number(values.lease),
    open: values.open,
    polite: values.polite,
    dataLoss: values['data-loss'],
    checksTokens: !values['no-token-check'],
    onFault: (nth, name) => console.error(`${Math.round(process.uptime())} s: ${nth}, ${name}`),
  });
  console.table(result);
  const failures = [...FAILURES, ...(values.polite ? ['lostLocks'] : [])];
  process.exitCode = failures.some((key) => result[key] > 0) ? 1 : 0;
}
