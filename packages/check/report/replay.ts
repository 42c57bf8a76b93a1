import {
  canonicalJson,
  type Id,
  type JsonObject,
  type Message,
  type Move,
  type Setup,
} from '../../core/index.js';
import { showValue, storedEvent } from '../../core/values/stored.js';
import { Host, programsOf } from '../../semantics/index.js';
import { MoveNotEnabledError, Simulation } from '../../sim/index.js';
import { recentMessages } from '../moves/fault-moves.js';
import { CRASH_NOTICE } from '../model/inboxes.js';
import type { InitialState, Model } from '../model/model.js';
import { KIND, KIND_NAMES } from '../model/successors.js';
import { sameState, type Path } from '../search/paths.js';
import { timesOf } from '../time/witness.js';

/** Follows a path of the model on live actors, which share only the semantics with the search. */
export class CounterexampleReplay {
  readonly system: Simulation;
  /** The time of each move, in a timed model. */
  private readonly times: number[] | undefined;
  private position = 0;

  constructor(
    private readonly model: Model,
    private readonly path: Path,
  ) {
    const { setup } = model;
    const start = initialStateOf(model, path.states[0]);
    if (start.timing) {
      const timings = path.moves.map((move, nth) => model.expand(path.states[nth]).timings[move]);
      this.times = timesOf([start.timing, ...timings], setup.scenario.delay.min).slice(1);
    }
    const scenario = { ...setup.scenario, inputs: inputsFor(model, start) };
    this.system = new Simulation(setup.algorithm, scenario, { logger: () => {} });
  }

  /** Makes the path's moves up to this one. */
  advanceTo(end: number): void {
    for (; this.position < end; this.position++) {
      const move = this.moveAt(this.position);
      if (move) this.system.take(move, this.times?.[this.position]);
    }
  }

  /** All that the live system's future depends on, timers aside. */
  fingerprint(): string {
    const { setup } = this.model;
    return canonicalJson(
      setup.worlds.map((section) => {
        const { processes, messages } = this.system.world(setup.sections[section]);
        const locals = processes.map(({ id, state, context }) => [
          id,
          state,
          this.model.kindOf(context),
        ]);
        return [
          locals,
          messages
            .map(({ from, to, message }) => `${from} ${to} ${this.model.kindOf(message)}`)
            .sort(),
        ];
      }),
    );
  }

  private moveAt(nth: number): Move | undefined {
    const { model, path } = this;
    const [state, move] = [path.states[nth], path.moves[nth]];
    const { members, sections } = model.setup;
    const successors = (path.space ?? model).expand(state, 0);
    const [kind, process, detail] = [
      KIND_NAMES[successors.kind(move)],
      successors.process(move),
      successors.detail(move),
    ];
    const node = members[process];
    const envelope = kind === 'deliver' ? model.inboxes[process].envelopes[detail] : undefined;
    if (envelope?.message === CRASH_NOTICE) return { kind: 'host', node, event: envelope.event };
    switch (kind) {
      case 'deliver':
      case 'loss':
      case 'duplicate': {
        const [inbox, after] = [state, path.states[nth + 1]].map((each) =>
          model.inboxOf(each, process),
        );
        const places = [...inbox.keys()].filter(
          (at) => model.inboxes[process].envelopeOf(inbox[at]).id === detail,
        );
        // A fault may strike any of several equal messages.
        const struck = (at: number): number[] =>
          kind === 'loss' ? inbox.toSpliced(at, 1) : inbox.toSpliced(at, 0, inbox[at]);
        const position =
          places.find((at) => kind !== 'deliver' && `${struck(at)}` === `${after}`) ?? places[0];
        const { id, from, message } = this.liveMessage(state, process, position);
        return kind === 'deliver'
          ? { kind, node, id, from, message }
          : { kind, to: node, id, from, message };
      }
      case 'timeout':
      case 'early': {
        const { id, section } = model.stateOf(state, process).clocks[detail].timer;
        return { kind: 'timeout', node, timer: id, section: sections[section] };
      }
      case 'application':
      case 'draw':
        return this.offered(kind, node, detail);
      case 'outcome':
      case 'outside': {
        const inputs = model.processes[process].choicesIn(
          model.stateOf(state, process),
          KIND[kind],
        );
        const input = inputs[detail];
        return {
          kind: input.kind as 'host',
          node,
          event: storedEvent(
            input.event,
            inputs.map(({ event }) => event),
          ),
          section: sections[input.section],
        };
      }
      case 'ready':
        return { kind: 'host', node, event: { type: kind } };
      case 'suspect':
      case 'trust':
        return { kind: 'host', node, event: { type: kind, id: members[detail] } };
      case 'crash':
      case 'restart': {
        const lost = recentMessages(model, state, process).filter((_, nth) => detail & (1 << nth));
        return { kind, node, lost: lost.map((place) => this.liveMessage(state, ...place).id) };
      }
      case 'partition': {
        const { side, oneWay } = model.environments.partitions[detail];
        return { kind, nodes: [...side].map((index) => members[index]), oneWay };
      }
      case 'heal':
        return { kind };
      case 'expire':
      case 'arrive':
        return undefined;
      default:
        return { kind, node };
    }
  }

  /** The live message that stands at a position of an inbox: among its kind, the one of the same rank. */
  private liveMessage(
    state: Int32Array,
    process: number,
    position: number,
  ): { id: number; from: Id; message: Message } {
    const { model } = this;
    const { members, sections } = model.setup;
    const kinds = model.inboxOf(state, process).map((message) => {
      const envelope = model.inboxes[process].envelopeOf(message);
      return `${members[envelope.from]} ${sections[envelope.section]} ${model.kindOf(envelope.message)}`;
    });
    const rank = kinds.slice(0, position).filter((kind) => kind === kinds[position]).length;
    const live = this.system
      .inFlightTo(members[process])
      .filter(
        ({ from, section, message }) =>
          `${from} ${section} ${model.kindOf(message)}` === kinds[position],
      )[rank];
    if (!live) throw new MoveNotEnabledError(`A message to P${members[process]} is missing.`);
    return live;
  }

  /** The one operation or draw that a process has next. */
  private offered(kind: 'application' | 'draw', node: number, value: number): Move {
    const wanted = kind === 'draw' ? 'host' : kind;
    const move = this.system.moves().find((other) => other.node === node && other.kind === wanted);
    if (!move || !('event' in move)) throw new MoveNotEnabledError(`P${node} has no ${kind} next.`);
    return kind === 'draw' ? { ...move, event: { ...move.event, value } } : move;
  }
}

function initialStateOf(model: Model, state: Int32Array): InitialState {
  for (const initial of model.initialStates()) if (sameState(initial.state, state)) return initial;
  throw new Error('A path begins in no initial state.');
}

/** The scenario's inputs, with those that the search has chosen or assumed. */
function inputsFor({ setup, options }: Model, start: InitialState): Record<Id, JsonObject> {
  const inputs = { ...setup.scenario.inputs };
  const restarts = options.allowances.some(({ kind }) => kind === 'restart' || kind === 'recover');
  setup.members.forEach((id, index) => {
    // The search has no wall clock, so for it a process always restarts at time 0.
    const clock = restarts && readsWallClock(setup, index) && { startedAt: 0 };
    const all = { ...clock, ...inputs[id], ...start.inputs[index] };
    if (Object.keys(all).length > 0) inputs[id] = all;
  });
  return inputs;
}

export function readsWallClock(setup: Setup, index: number): boolean {
  const [early, late] = [0, 1_000_000].map((startedAt) => {
    const input = { ...setup.inputOf(index), restarted: true, startedAt };
    return showValue(
      new Host(setup.machineOf(index), input, programsOf(setup)[index]).start().snapshot.context,
    );
  });
  return early !== late;
}
