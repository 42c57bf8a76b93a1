import { jest } from '@jest/globals';
import { Random } from 'quorate/core';
import { join, memory } from 'quorate/cluster';
import type { ClusterNode, Connection, JoinOptions, Lock, LockOptions } from 'quorate/cluster';
import type { Problem, Transport } from 'quorate/cluster';

export const LEASE = 600;
/** Long enough for a start or a failover, and for the lock to come back. */
export const A_WHILE = 5 * LEASE;

export const pass = (ms: number) => jest.advanceTimersByTimeAsync(ms);
export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Moves both clocks on and fires no timer, as synchronous work does. */
export function block(ms: number) {
  const now = performance.now.bind(performance);
  performance.now = () => now() + ms;
  jest.setSystemTime(Date.now() + ms);
}

/** Runs each test of a file on a virtual clock. */
export function useVirtualTime() {
  beforeEach(() => {
    jest.useFakeTimers({ doNotFake: ['queueMicrotask', 'nextTick'], now: 1_800_000_000_000 });
  });
  afterEach(() => {
    jest.clearAllTimers();
    jest.useRealTimers();
  });
}

/** Nodes on a network of their own, with all that they report. */
export class Cluster {
  readonly network = memory();
  readonly nodes: Record<string, ClusterNode> = {};
  readonly problems: (Problem & { at: string })[] = [];
  readonly reigns: { id: string; term: number; signal: AbortSignal }[] = [];
  private readonly plugs: Record<string, Connection & { pulled?: true }> = {};

  constructor(
    readonly members: string[],
    private readonly options: Partial<JoinOptions> & {
      through?(inner: Transport): Transport;
      /** Whether each node has a task that notes its terms in `reigns`. */
      tasks?: boolean;
    } = {},
  ) {}

  /** A cluster whose nodes have all joined, a while ago. */
  static async of(members: string | string[], options?: Cluster['options']) {
    const cluster = new Cluster([...members], options);
    for (const id of cluster.members) await cluster.start(id);
    await pass(A_WHILE);
    return cluster;
  }

  async start(id: string, more: Partial<JoinOptions> = {}) {
    const { through = (inner) => inner, tasks = true, ...options } = this.options;
    const connect: Transport['connect'] = async (address, inbox) => {
      const plug: Cluster['plugs'][string] = await through(this.network).connect(address, inbox);
      if (address === id) this.plugs[id] = plug;
      return {
        send: (to, frame) => plug.pulled ?? plug.send(to, frame),
        close: () => plug.close(),
      };
    };
    const node = await join({
      id,
      members: this.members,
      transport: { connect },
      leaseMs: LEASE,
      onProblem: (problem) => this.problems.push({ ...problem, at: id }),
      ...options,
      ...more,
    });
    if (tasks && (!options.algorithm || options.algorithm.family === 'election')) {
      node.whileLeader(({ term, signal }) => this.reigns.push({ id, term, signal }));
    }
    return (this.nodes[id] = node);
  }

  /** To the others it is as if the process had been killed. */
  crash(id: string) {
    this.plugs[id].pulled = true;
    void this.plugs[id].close();
    void this.nodes[id].leave();
    delete this.nodes[id];
  }

  /** Whom the nodes name, each name once. */
  get leaders() {
    return [...new Set(Object.values(this.nodes).map(({ leader }) => leader))];
  }

  get kinds() {
    return [...new Set(this.problems.map(({ kind }) => kind))].sort();
  }
}

/** Asks for a lock, and holds it until `release` is called. */
export function hold(node: ClusterNode, name = 'x', options: LockOptions = {}) {
  const holding = {
    lock: undefined as Lock | null | undefined,
    error: undefined as unknown,
    release() {},
  };
  node.locks
    .request(name, options, (lock) => {
      holding.lock = lock;
      return new Promise<void>((resolve) => (holding.release = resolve));
    })
    .catch((error) => (holding.error = error));
  return holding;
}

/** Loses and repeats a share of all frames, and delays each by a time of its own. */
export function unruly(seed: number, { loss = 0, delayMs = 10 }) {
  const random = new Random(seed);
  return (inner: Transport): Transport => ({
    async connect(id, inbox) {
      const connection = await inner.connect(id, inbox);
      const send = (to: string, frame: string) => {
        if (random.fraction() < loss) return;
        setTimeout(() => connection.send(to, frame), random.below(delayMs));
        if (random.fraction() < loss) send(to, frame);
      };
      return { send, close: () => connection.close() };
    },
  });
}

/** Lets a test see and change each frame that is sent. Returning nothing drops it. */
export const tapped =
  (tap: (frame: string, from: string, to: string) => string | undefined) =>
  (inner: Transport): Transport => ({
    async connect(id, inbox) {
      const connection = await inner.connect(id, inbox);
      const send = (to: string, frame: string) => {
        const passed = tap(frame, id, to);
        if (passed !== undefined) connection.send(to, passed);
      };
      return { send, close: () => connection.close() };
    },
  });

export const isRising = (numbers: number[]) =>
  numbers.every((number, nth) => Number.isSafeInteger(number) && number > (numbers[nth - 1] ?? 0));
