import { isMajority } from '../../../machines/voting.js';
import { QuorateError } from '../../core/index.js';
import { LeadershipManager, type LeaderTask } from './leadership.js';
import { LockManager, type LockOptions, type Locks } from './locks.js';
import { quote, reporter } from '../problems.js';
import { Runtime } from '../runtime/runtime.js';
import { resolveSettings, type JoinOptions, type Settings } from '../settings.js';
import { leftStatus, STARTING, statusOf, type Status } from './status.js';
import { loadStored } from '../runtime/storage.js';

/** One member of a cluster. Its functions need no `this`, so they can be passed around. */
export interface ClusterNode extends AsyncDisposable {
  readonly id: string;
  /** In sorted order. */
  readonly members: readonly string[];
  readonly locks: Locks;
  /** Who leads, as far as this node knows. */
  readonly leader: string | undefined;
  readonly status: Status;
  /** Calls `listener` whenever the status, and so the leader, has changed. Returns how to stop. */
  subscribe(listener: (status: Status) => void): () => void;
  /** Runs `task` each time that this node becomes the leader. Returns how to stop. */
  whileLeader(task: LeaderTask): () => void;
  /** Hands the leadership on, if this node has it. */
  resign(): void;
  /** Aborts what this node holds, rejects what it awaits, hands over and disconnects. */
  leave(): Promise<void>;
}

class ClusterNodeImpl implements ClusterNode {
  readonly id: string;
  readonly members: readonly string[];
  readonly locks: Locks;
  private readonly runtime: Runtime;
  private readonly manager: LockManager;
  private readonly leadership: LeadershipManager;
  private readonly listeners = new Set<{ call: (status: Status) => void }>();
  private known = STARTING;
  private departure: Promise<void> | undefined;
  private succeeded: (() => void) | undefined;

  constructor(settings: Settings) {
    this.id = settings.id;
    this.members = Object.freeze([...settings.members]);
    this.runtime = new Runtime(
      settings,
      {
        changed: (name) => (name === undefined ? this.refresh() : this.manager.changed(name)),
        turn: () => this.manager.turn(),
        failed: (error) => void this.depart(error, false),
      },
      reporter(settings.id, settings.onProblem),
    );
    this.manager = new LockManager(this.runtime);
    this.leadership = new LeadershipManager(this.runtime);
    type Callback = Parameters<LockManager['request']>[2];
    const request = (name: string, second: LockOptions | Callback, third?: Callback): unknown =>
      typeof second === 'function'
        ? this.manager.request(name, {}, second)
        : this.manager.request(name, second ?? {}, third!);
    this.locks = { request } as Locks;
  }

  async start(): Promise<void> {
    await this.runtime.start(await loadStored(this.runtime.settings));
  }

  get leader(): string | undefined {
    return this.status.leader;
  }

  get status(): Status {
    this.runtime.catchUp();
    return this.known;
  }

  readonly subscribe = (call: (status: Status) => void): (() => void) => {
    if (typeof call !== 'function') throw new QuorateError('subscribe takes a function.');
    const listener = { call };
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  readonly whileLeader = (task: LeaderTask): (() => void) => this.leadership.whileLeader(task);

  readonly resign = (): void => this.leadership.resign();

  readonly leave = (): Promise<void> =>
    this.depart(new QuorateError(`The node ${quote(this.id)} has left.`), true);

  [Symbol.asyncDispose](): Promise<void> {
    return this.leave();
  }

  private refresh(): void {
    this.leadership.changed();
    const status = statusOf(this.runtime);
    if (this.known.state !== 'left') this.publish(status);
    else if (status.leader !== undefined && status.leader !== this.id) this.succeeded?.();
  }

  private publish(status: Status): void {
    const { reason, term, unreachable } = this.known;
    const same =
      status.reason === reason &&
      status.leader === this.known.leader &&
      status.term === term &&
      status.unreachable.length === unreachable.length &&
      status.unreachable.every((id, index) => id === unreachable[index]);
    if (same) return;
    this.known = status;
    for (const listener of this.listeners) {
      queueMicrotask(() => this.listeners.has(listener) && listener.call(status));
    }
  }

  private depart(reason: QuorateError, orderly: boolean): Promise<void> {
    if (this.departure) return this.departure;
    const before = this.known;
    // Set first, because a listener of a signal that aborts below may call `leave` again.
    this.departure = Promise.resolve().then(async () => {
      if (orderly) await this.handOver(before);
      await this.runtime.stop();
      this.listeners.clear();
    });
    this.publish(leftStatus(reason.message));
    this.runtime.mesh.releaseId();
    this.leadership.close(reason);
    this.manager.close(reason);
    return this.departure;
  }

  /**
   * Stays until a successor is known, for half a lease at most. The successor thereby learns that
   * this node holds nothing, and need not wait its lease out.
   */
  private async handOver({ leader, unreachable }: Status): Promise<void> {
    if (leader !== this.id || !this.leadership.canResign) return;
    const { runtime, members } = this;
    runtime.dispatch(undefined, { type: 'resign' });
    const staying = members.filter((id) => id !== this.id && !unreachable.includes(id));
    if (!isMajority(staying, members)) return;
    let timeout: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => {
      this.succeeded = resolve;
      timeout = setTimeout(resolve, runtime.settings.leaseMs / 2);
    });
    clearTimeout(timeout);
  }
}

/**
 * Starts one node of a cluster. It resolves without waiting for the others.
 *
 * @example
 * const node = await join({ id: 'a', members: ['a', 'b', 'c'], transport: broadcastChannel('jobs') });
 * await node.locks.request('report', async ({ token, signal }) => write(token, signal));
 */
export async function join(options: JoinOptions): Promise<ClusterNode> {
  const member = new ClusterNodeImpl(resolveSettings(options));
  await member.start();
  return member;
}
