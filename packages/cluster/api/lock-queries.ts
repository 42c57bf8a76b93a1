import type { ArbiterContext } from '../../../machines/mutex/elected-lock/arbiter.js';
import { QuorateError, type Json, type JsonObject } from '../../core/index.js';
import type { Runtime } from '../runtime/runtime.js';
import type { LockQueues } from './lock-queues.js';
import type { LockInfo, LocksSnapshot } from './locks.js';

/** One holder or waiter, as it travels. */
type Row = [name: string, clientId: string, isShared: boolean, isHeld: boolean];

interface Query {
  resolve(snapshot: LocksSnapshot): void;
  reject(reason: unknown): void;
  /** The session in which it was sent. It is sent again in the next. */
  session: number;
  rows: Row[];
}

/** In characters of JSON. A part fits a packet, and a whole answer fits a link's backlog. */
const PART_LENGTH = 32_000;
const ANSWER_LENGTH_MAX = 8_000_000;

const isRow = (row: unknown): row is Row =>
  Array.isArray(row) && row.map((field) => typeof field).join() === 'string,string,boolean,boolean';

/** Both sides of `locks.query`. The leader reads the answer from the queues of its chart. */
export class LockQueries {
  private readonly open = new Map<number, Query>();
  /** At the leader: the questions that wait until it knows every holder. */
  private readonly deferred: { from: string; query: number }[] = [];
  private lastQuery = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly queues: LockQueues,
  ) {}

  ask(): Promise<LocksSnapshot> {
    this.runtime.dispatch(undefined, { type: 'attend' });
    this.runtime.turn.request();
    return new Promise((resolve, reject) => {
      this.open.set(++this.lastQuery, { resolve, reject, session: 0, rows: [] });
    });
  }

  /** Call it after this node's requests have been put, so that the answer includes them. */
  sendDue(): void {
    const { runtime } = this;
    const session = Number(runtime.instances.context.openSession);
    for (const [number, query] of [...this.open]) {
      if (!session || query.session === session) continue;
      // A new number keeps the parts of two answers apart.
      this.open.delete(number);
      this.open.set(++this.lastQuery, { ...query, session, rows: [] });
      runtime.post(runtime.leaderAddress!, { query: this.lastQuery });
    }
  }

  refresh(): void {
    if (this.open.size > 0) this.runtime.turn.request();
    if (this.deferred.length === 0) return;
    const { granting, servedTerm } = this.runtime.instances.context;
    if (servedTerm && !granting) return;
    for (const { from, query } of this.deferred.splice(0)) if (granting) this.answer(from, query);
  }

  receive(from: string, { query, answer, rows, last, tooLong }: JsonObject): void {
    if (typeof query === 'number') {
      this.deferred.push({ from, query });
      return this.refresh();
    }
    const open = this.open.get(answer as number);
    if (!open || !Array.isArray(rows)) return;
    open.rows.push(...rows.filter(isRow));
    if (!last) return;
    this.open.delete(answer as number);
    if (!tooLong) return open.resolve(this.snapshotOf(open.rows));
    open.reject(
      new QuorateError(`locks.query: the answer is over ${ANSWER_LENGTH_MAX} characters.`),
    );
  }

  close(reason: QuorateError): void {
    for (const { reject } of this.open.values()) reject(reason);
    this.open.clear();
  }

  private answer(to: string, answer: number): void {
    const { runtime } = this;
    const parts: Json[][] = [[]];
    let length = 0;
    for (const row of this.rows()) {
      length += JSON.stringify(row).length;
      if (length > ANSWER_LENGTH_MAX) {
        return runtime.post(to, { answer, rows: [], last: true, tooLong: true });
      }
      if (length > parts.length * PART_LENGTH) parts.push([]);
      parts.at(-1)!.push(row);
    }
    for (const rows of parts) runtime.post(to, { answer, rows, last: rows === parts.at(-1) });
  }

  private *rows(): Iterable<Row> {
    const { runtime } = this;
    for (const name of [...runtime.instances.names()]) {
      runtime.instances.wake(name);
      const { holders, queue }: ArbiterContext = runtime.instances.snapshotOf(name)!.context;
      for (const { id, shared } of holders) yield [name, runtime.nameOf(id), shared, true];
      for (const { id, shared } of queue) yield [name, runtime.nameOf(id), shared, false];
    }
  }

  private snapshotOf(rows: readonly Row[]): LocksSnapshot {
    const [held, pending]: LockInfo[][] = [[], []];
    for (const [name, clientId, isShared, isHeld] of rows) {
      (isHeld ? held : pending).push({ name, mode: isShared ? 'shared' : 'exclusive', clientId });
    }
    const clientId = this.runtime.settings.id;
    for (const { backlog } of this.queues.byName.values()) {
      for (const { name, mode } of backlog) pending.push({ name, mode, clientId });
    }
    return { held, pending };
  }
}
