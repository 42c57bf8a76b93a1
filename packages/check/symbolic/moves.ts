/** The moves of a model as changes to vectors, learnt for the states that have been reached. */
import { detectionOf, mayStrike } from '../../semantics/index.js';
import { LimitReached } from '../limits.js';
import type { InternedProcessState } from '../model/interned-state.js';
import type { Model } from '../model/model.js';
import type { ProcessModel } from '../local/process-model.js';
import { KIND } from '../model/successors.js';
import {
  END,
  FROM,
  KIND_OF,
  NEXT,
  OBSERVED,
  SENDS,
  type LocalTransition,
} from '../local/transitions.js';
import { clockFor } from '../time/clocks.js';
import type { Change } from './diagrams.js';
import { ENVIRONMENT_LEVEL, type Layout } from './layout.js';
import {
  linksAfter,
  maySuspect,
  MESSAGES_PER_CHANNEL_MAX,
  messagesTo,
  type LinkUse,
} from './links.js';

/** What sets a local transition off. */
interface Cause {
  kind: number;
  /** The sender of the message, or the process that is suspected. */
  peer?: number;
  /** The bit of the message, or the index of the allowance that pays for a crash. */
  detail?: number;
}

/** All the transitions of one process that have the same cause and the same effects on the rest. */
export interface Move extends Cause {
  readonly process: number;
  /** By receiver, as bits. */
  readonly sends: readonly number[];
  /** A timer fires or is cancelled. */
  readonly endsTimer: boolean;
  /** By state of the process. */
  readonly nextStates: Map<number, number[]>;
  /** By level. That of the process reads `nextStates`, so it grows as they are learnt. */
  readonly changes: readonly (Change | undefined)[];
}

/** A chart that counts its messages has no end of states once they can come any number of times. */
const LOCAL_STATES_MAX = 1_000;

const NOWHERE: readonly number[] = [];

export class Moves {
  readonly all = new Map<string, Move>();
  /** How many transitions have been learnt. */
  version = 0;
  /** By receiver and sender: the envelope of each bit. */
  private readonly envelopes: number[][][];

  constructor(
    private readonly model: Model,
    private readonly layout: Layout,
  ) {
    this.envelopes = model.processes.map(() => model.processes.map(() => []));
  }

  /** Learns what a process can do by itself in a state. */
  learnOwn(process: ProcessModel, state: InternedProcessState): void {
    const { transitions, environments } = this.model;
    if (state.status === 'crashed') return;
    for (const transition of process.ownMoves(state))
      this.add(process, transition, { kind: transitions.get(transition, KIND_OF) });
    environments.allowances.forEach((allowance, detail) => {
      if (allowance.kind === 'crash' && mayStrike(allowance, process.id))
        this.add(process, process.undergo(state, { type: 'crash' }), { kind: KIND.crash, detail });
    });
  }

  /** Learns what a process can hear in a state, over one link. */
  learnFrom(process: ProcessModel, state: InternedProcessState, peer: number, link: number): void {
    if (!state.canReceive) return;
    const isLower = process.index < peer;
    this.envelopes[process.index][peer].forEach((envelope, nth) => {
      const detail = 1 << nth;
      if (messagesTo(link, isLower) & detail)
        this.add(process, process.deliver(state, envelope), { kind: KIND.deliver, peer, detail });
    });
    const { id } = this.model.processes[peer];
    if (process.program.hearsDetector && maySuspect(link, isLower) && detectionOf(state, id, true))
      this.add(process, process.undergo(state, { type: 'suspect', id }), {
        kind: KIND.suspect,
        peer,
      });
  }

  private add({ index, states }: ProcessModel, transition: LocalTransition, cause: Cause): void {
    const { transitions } = this.model;
    if (states.length > LOCAL_STATES_MAX)
      throw new LimitReached('states', 'the limit of local states');
    const [from, next, observed] = [FROM, NEXT, OBSERVED].map((field) =>
      transitions.get(transition, field),
    );
    const sources = transitions.clockSources.get(transition)!;
    const sends = this.sendsOf(index, transition);
    const endsTimer = sources.filter((source) => source > 0).length < states[from].clocks.length;
    const wait = this.waitAfter(sources, endsTimer);
    const key = JSON.stringify([index, cause, sends, endsTimer, wait, observed]);
    if (!this.all.has(key)) {
      const changes = this.linkChanges(index, cause, sends, wait);
      const nextStates = new Map<number, number[]>();
      changes[this.layout.levelOf(index)] = (state) => nextStates.get(state) ?? NOWHERE;
      changes[ENVIRONMENT_LEVEL] = this.environmentChange(cause, observed);
      this.all.set(key, { ...cause, process: index, sends, endsTimer, nextStates, changes });
    }
    const { nextStates } = this.all.get(key)!;
    const known = nextStates.get(from) ?? [];
    if (known.includes(next)) return;
    nextStates.set(from, [...known, next]);
    this.version++;
  }

  /** One wait serves all the timers of a process, so it must be over before any of them falls due. */
  private waitAfter(sources: readonly number[], endsTimer: boolean): LinkUse['wait'] {
    const roundTrip = 2 * clockFor(this.model.setup.scenario.delay.max);
    const fresh = sources.filter((source) => source <= 0);
    if (sources.length === 0) return endsTimer ? 'ends' : undefined;
    // A clock starts at minus its delay.
    if (fresh.some((source) => source >= roundTrip)) return 'ends';
    return fresh.length === sources.length ? 'begins' : undefined;
  }

  private sendsOf(process: number, transition: LocalTransition): number[] {
    const { transitions, inboxes, processes } = this.model;
    const sends = processes.map(() => 0);
    for (let send = SENDS; transition + send < transitions.get(transition, END); send += 2) {
      const to = transitions.get(transition, send);
      const { id } = inboxes[to].envelopeOf(transitions.get(transition, send + 1));
      const known = this.envelopes[to][process];
      if (!known.includes(id) && known.push(id) > MESSAGES_PER_CHANNEL_MAX)
        throw new LimitReached('states', 'the limit of different messages in a channel');
      sends[to] |= 1 << known.indexOf(id);
    }
    return sends;
  }

  private linkChanges(
    process: number,
    { kind, peer, detail }: Cause,
    sends: readonly number[],
    wait: LinkUse['wait'],
  ): (Change | undefined)[] {
    const changes: (Change | undefined)[] = [];
    for (const other of this.layout.peersOf(process)) {
      const use: LinkUse = { receives: 0, sends: sends[other], wait };
      if (kind === KIND.timeout) use.cause = 'timeout';
      if (kind === KIND.crash) use.cause = 'crash';
      if (kind === KIND.suspect && other === peer) use.cause = 'suspect';
      if (kind === KIND.deliver && other === peer) use.receives = detail!;
      if (Object.values(use).some(Boolean))
        changes[this.layout.levelOf(process, other)] = (link) =>
          linksAfter(link, process < other, use);
    }
    return changes;
  }

  private environmentChange({ kind, detail }: Cause, observed: number): Change | undefined {
    const { environments } = this.model;
    const observe: Change = (id) => [observed ? environments.observe(id, observed) : id];
    if (kind !== KIND.crash) return observed ? observe : undefined;
    return (id) =>
      environments.all[id].open.includes(detail!)
        ? observe(environments.spend(id, detail!))
        : NOWHERE;
  }
}
