import { join, memory, type ClusterNode, type JoinOptions, type Problem } from 'quorate/cluster';
import type { Register, Transport } from 'quorate/cluster';
import { pass } from './harness.js';

export const LEASE = 8000;
export const A_MOMENT = 200;

/** An open group whose nodes can be killed. Without `certain`, it is as on a broker. */
export class Group {
  readonly network = memory();
  readonly nodes: ClusterNode[] = [];
  readonly problems: Problem[] = [];
  readonly reigns: { id: string; term: number; signal: AbortSignal }[] = [];
  frames = 0;
  text: string | undefined;
  private writtenAt: number | undefined;
  private server = 0;
  private readonly killers = new Map<ClusterNode, () => void>();

  /** On a broker, the group has run before, so that it need not wait at its start. */
  constructor(private readonly certain: boolean) {
    const record = { term: 1, round: 2, holder: 0, highest: 1, roster: [], reluctant: false };
    if (!certain) this.text = JSON.stringify({ record });
  }

  /** What a flush does. */
  wipe() {
    this.text = this.writtenAt = undefined;
  }

  /** Gives a function that puts today's text back, as a failover to a replica that lags does. */
  backUp() {
    const { text, writtenAt } = this;
    return (onAnotherServer = true) => {
      Object.assign(this, { text, writtenAt });
      if (onAnotherServer) this.server++;
    };
  }

  async add(options: JoinOptions = {}) {
    const closers: (() => unknown)[] = [];
    let dead = false;
    const transport: Transport = {
      connect: async (id, inbox, name) => {
        const receive = (frame: unknown) => (this.frames++, inbox.receive(frame));
        const inner = await this.network.connect(id, { ...inbox, receive }, name);
        closers.push(inner.close);
        const reach = () => (dead ? new Promise(() => {}) : inner.register!.read());
        const register: Register = {
          read: () => reach().then(() => this.text),
          compareAndSet: (expected, next) =>
            reach().then(() => {
              if (this.text === expected) [this.text, this.writtenAt] = [next, Date.now()];
              return this.text;
            }),
          clock: async () => ({ now: Date.now(), writtenAt: this.writtenAt }),
          identity: async () => String(this.server),
        };
        const send = (to: string, frame: string) => dead || inner.send(to, frame);
        return {
          send,
          close: inner.close,
          register,
          watch: this.certain ? inner.watch : undefined,
        };
      },
    };
    const onProblem = (problem: Problem) => dead || this.problems.push(problem);
    const node = await join({ transport, onProblem, ...options });
    node.whileLeader(({ term, signal }) => dead || this.reigns.push({ id: node.id, term, signal }));
    this.killers.set(node, () => {
      dead = true;
      for (const close of closers) close();
      void node.leave();
    });
    this.nodes.push(node);
    return node;
  }

  async grow(count: number, options?: JoinOptions) {
    const added = await Promise.all(Array.from({ length: count }, () => this.add(options)));
    await pass(A_MOMENT);
    return added;
  }

  remove(node: ClusterNode, how: 'kill' | 'leave') {
    this.nodes.splice(this.nodes.indexOf(node), 1);
    if (how === 'kill') this.killers.get(node)!();
    else void node.leave();
  }

  /** The one node that all name. */
  get leader() {
    const named = [...new Set(this.nodes.map(({ leader }) => leader))];
    expect(named).toEqual([expect.any(String)]);
    return this.nodes.find(({ id }) => id === named[0])!;
  }

  get follower() {
    const { leader } = this;
    return this.nodes.find((node) => node !== leader)!;
  }
}
