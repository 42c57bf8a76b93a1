import type { Json, LockRecord } from '../../core/index.js';
import type { Runtime } from '../runtime/runtime.js';
import type { LockQueues } from './lock-queues.js';

/** So that a part fits a packet. */
const GRANTS_PER_POST = 500;

/**
 * Since when each lock is held. A chart has no clock, so the leader notes when it first sees a
 * token, and each node tells a new leader of the grants that it has already.
 */
export class GrantTimes {
  /** At the leader: by name and token. */
  private readonly seen = new Map<string, { holders: unknown; times: Map<number, number> }>();
  /** At the leader: by token, the times of grants from earlier terms. */
  private readonly told = new Map<number, number>();
  private term: number | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly queues: LockQueues,
  ) {}

  since(name: string, token: number): number {
    for (const { grant } of this.queues.byName.get(name)?.asked.values() ?? []) {
      if (grant?.token === token) return grant.since;
    }
    return this.told.get(token) ?? this.seen.get(name)?.times.get(token) ?? Date.now();
  }

  note(name: string, { holders }: LockRecord): void {
    if (holders.length === 0) return void this.seen.delete(name);
    const before = this.seen.get(name);
    if (before?.holders === holders) return;
    const times = new Map<number, number>();
    for (const { token } of holders) times.set(token, before?.times.get(token) ?? Date.now());
    this.seen.set(name, { holders, times });
  }

  refresh(): void {
    const { leaderAddress, term } = this.runtime;
    if (leaderAddress === undefined || term === this.term) return;
    this.term = term;
    this.told.clear();
    const grants = this.queues
      .all()
      .flatMap(({ grant }) => (grant ? [[grant.token, grant.since]] : []));
    while (grants.length > 0)
      this.runtime.post(leaderAddress, { grants: grants.splice(0, GRANTS_PER_POST) });
  }

  receive(grants: Json | undefined): void {
    if (!Array.isArray(grants)) return;
    for (const grant of grants) {
      if (Array.isArray(grant)) this.told.set(Number(grant[0]), Number(grant[1]));
    }
  }
}
