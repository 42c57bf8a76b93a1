import type { AnyStateMachine } from 'xstate';
import { DELAYS_PER_LEASE } from '../../machines/election/majority/leases.js';
import { electedLock } from '../../machines/mutex/elected-lock/elected-lock.js';
import {
  assertAlgorithm,
  canonicalJson,
  familyOf,
  QuorateError,
  Setup,
  suggest,
  type Algorithm,
  type JsonObject,
  type ProcessInput,
} from '../core/index.js';
import type { Inspector } from '../inspect/index.js';
import { memory } from './transports/memory.js';
import { quote, type Report } from './problems.js';
import type { Storage } from './runtime/storage.js';
import type { Transport } from './transports/transport.js';
import { WIRE_VERSION } from './wire/frame.js';

export interface JoinOptions {
  /** This node's name: any text. */
  id: string;
  /** Every node's name, this one's included, in any order. All must give the same. */
  members: readonly string[];
  /** By default, one in-memory network that the whole thread shares. */
  transport?: Transport;
  /** How long a leader or a holder may be silent before it loses its place. All must agree. */
  leaseMs?: number;
  /** Keeps terms and tokens rising across restarts whatever the wall clock does. */
  storage?: Storage;
  /** Any mutex or election. By default `electedLock`, which is both. */
  algorithm?: Algorithm;
  /** The algorithm's own options. */
  options?: JsonObject;
  /** Tells an algorithm without leases that this node has run before and lost its state. */
  restarted?: boolean;
  /** By default, problems go to `console.warn`. */
  onProblem?: Report;
  /** Shows the node in an XState inspector, such as that of `createBrowserInspector()`. */
  inspect?: Inspector;
}

export interface Settings extends JoinOptions {
  /** Sorted. A member's place in it, counted from 1, is its id in the statechart. */
  members: readonly string[];
  transport: Transport;
  leaseMs: number;
  algorithm: Algorithm;
  /** What this node runs. */
  machine: AnyStateMachine;
  /** The algorithm declares `deadlines`, so it has leases, terms and tokens of its own. */
  leased: boolean;
  input: ProcessInput;
  /** What all members must agree on, as text. */
  config: string;
}

export const ID_LENGTH_MAX = 256;
const MEMBERS_MAX = 64;
const LEASE_MS = { min: 40, usual: 600, max: 3_600_000 };

const TYPES = {
  id: 'string',
  members: 'object',
  transport: 'object',
  leaseMs: 'number',
  storage: 'object',
  algorithm: 'object',
  options: 'object',
  restarted: 'boolean',
  onProblem: 'function',
  inspect: 'object or function',
} satisfies Record<keyof JoinOptions, string>;

let threadNetwork: Transport | undefined;

/** Refuses options that are unknown or of the wrong type. */
export function checkOptions(where: string, given: object, types: Record<string, string>): void {
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(types, key)) {
      const hint = suggest(key, Object.keys(types));
      throw new QuorateError(`${where} has no option ${quote(key)}. ${hint}`);
    }
    if (value !== undefined && (value === null || !types[key].includes(typeof value))) {
      const found = value === null ? 'null' : typeof value;
      throw new QuorateError(`${where}: "${key}" must be of type ${types[key]}, not ${found}.`);
    }
  }
}

function sortMembers({ id, members }: JoinOptions): string[] {
  if (id === undefined || !Array.isArray(members)) {
    throw new QuorateError(
      `join needs an id and a list, as in { id: 'a', members: ['a', 'b', 'c'] }.`,
    );
  }
  if (members.length > MEMBERS_MAX) {
    throw new QuorateError(`join: ${members.length} members are more than ${MEMBERS_MAX}.`);
  }
  for (const [index, member] of members.entries()) {
    if (typeof member !== 'string' || member.length > ID_LENGTH_MAX) {
      const wanted = `text of at most ${ID_LENGTH_MAX} characters`;
      throw new QuorateError(`join: members[${index}] must be ${wanted}.`);
    }
    if (members.indexOf(member) < index) {
      throw new QuorateError(`join: the member ${quote(member)} is listed twice.`);
    }
  }
  if (!members.includes(id)) {
    throw new QuorateError(`join: ${quote(id)} is not among the members. ${suggest(id, members)}`);
  }
  return members.toSorted();
}

function checkParts({ transport, storage, leaseMs, algorithm, leased, options }: Settings): void {
  if (typeof transport.connect !== 'function') {
    throw new QuorateError(`join: "transport" must be one such as broadcastChannel('jobs').`);
  }
  if (!Number.isInteger(leaseMs) || leaseMs < LEASE_MS.min || leaseMs > LEASE_MS.max) {
    const range = `${LEASE_MS.min} to ${LEASE_MS.max}`;
    throw new QuorateError(`join: "leaseMs" must be a whole number from ${range}, not ${leaseMs}.`);
  }
  const { name: family } = familyOf(algorithm);
  if (family !== 'mutex' && family !== 'election') {
    throw new QuorateError(`join: "${algorithm.name}" is neither a mutex nor an election.`);
  }
  if (leased && Object.keys(options ?? {}).length > 0) {
    throw new QuorateError(`join: "${algorithm.name}" takes no "options" here. Set "leaseMs".`);
  }
  if (!storage) return;
  if (typeof storage.load !== 'function' || typeof storage.save !== 'function') {
    throw new QuorateError('join: "storage" must have the methods load() and save(text).');
  }
  if (!algorithm.durable || (family === 'mutex' && !leased)) {
    throw new QuorateError(`join: "${algorithm.name}" has no use for "storage".`);
  }
}

export function resolveSettings(given: JoinOptions): Settings {
  checkOptions('join', given ?? {}, TYPES);
  const members = sortMembers(given ?? {});
  const transport = given.transport ?? (threadNetwork ??= memory());
  const leaseMs = given.leaseMs ?? transport.leaseMs ?? LEASE_MS.usual;
  const { algorithm = electedLock, options = {} } = given;
  assertAlgorithm(algorithm);
  const leased = algorithm.deadlines !== undefined;
  const setup = new Setup(algorithm, { nodes: members.length, requests: 0, options });
  const input = {
    ...setup.inputOf(members.indexOf(given.id)),
    // A link loses nothing without saying so, so the chart need not repeat itself.
    ...(leased && { lease: leaseMs, repeatEvery: 0 }),
    maxDelay: Math.floor(leaseMs / DELAYS_PER_LEASE),
    // A node cannot know that it has made no promise in an earlier life.
    restarted: leased || (given.restarted ?? false),
  };
  const config = canonicalJson({
    algorithm: algorithm.name,
    leaseMs,
    members,
    options,
    wire: WIRE_VERSION,
  });
  const settings = {
    ...given,
    members,
    transport,
    leaseMs,
    algorithm,
    machine: setup.machineOf(members.indexOf(given.id)),
    leased,
    input,
    config,
  };
  checkParts(settings);
  return settings;
}
