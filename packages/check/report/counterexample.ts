import {
  canonicalJson,
  MachineError,
  type Move,
  type Property,
  type Setup,
  type Step,
  type Trace,
  type Violation,
} from '../../core/index.js';
import { Host } from '../../semantics/index.js';
import { Simulation, MoveNotEnabledError, moveName } from '../../sim/index.js';
import type { Model } from '../model/model.js';
import type { Label } from '../model/successors.js';
import type { FailureOnPath, Path } from '../search/paths.js';

/** A violation, with the run that shows it. */
export interface Counterexample {
  violation: Violation & { steps: Step[] };
  trace: Trace;
}

/** Follows a path of the model on live actors, which share nothing with the search but the host. */
class Rehearsal {
  readonly system: Simulation;
  private ticks = 0;

  constructor(
    private readonly model: Model,
    start: Int32Array,
  ) {
    const { algorithm, scenario, members } = model.setup;
    const inputs = { ...scenario.inputs };
    for (const beginning of model.beginnings()) {
      if (!beginning.state.every((word, index) => word === start[index])) continue;
      beginning.inputs.forEach((drawn, index) => {
        const id = members[index];
        if (Object.keys(drawn).length > 0) inputs[id] = { ...inputs[id], ...drawn };
      });
      break;
    }
    // The search has no wall clock, so for it a process always restarts at time 0.
    if ((scenario.faults.restart || scenario.faults.recover) && readsWallClock(model.setup)) {
      for (const id of members) inputs[id] = { startedAt: 0, ...inputs[id] };
    }
    this.system = new Simulation(algorithm, { ...scenario, inputs });
  }

  follow(labels: readonly Label[]): void {
    for (const label of labels) {
      if (label.kind === 'tick') this.ticks++;
      else this.system.take(this.moveOf(label), this.model.timed ? this.ticks : undefined);
    }
  }

  /** All that the live system's future depends on, timers aside. */
  fingerprint(): string {
    return canonicalJson(
      this.model.setup.sections.map((section) => {
        const { processes, messages } = this.system.world(section);
        const locals = processes.map(({ id, state, context }) => [id, state, context]);
        return [locals, messages.map(canonicalJson).sort()];
      }),
    );
  }

  private moveOf({ kind, site, detail }: Label): Move {
    const { setup, sites, weathers } = this.model;
    const { members, sections } = setup;
    const node = members[site];
    switch (kind) {
      case 'deliver':
      case 'loss':
      case 'duplicate': {
        const letter = sites[site].inboxes.letters[detail];
        const [from, section] = [members[letter.from], sections[letter.section]];
        const wanted = canonicalJson([from, node, section ?? null, letter.message]);
        const { id = 0 } =
          this.system
            .inFlight()
            .find(
              (m) => canonicalJson([m.from, m.node, m.section ?? null, m.message]) === wanted,
            ) ?? {};
        const { message } = letter;
        return kind === 'deliver'
          ? { kind, node, id, from, message }
          : { kind, to: node, id, from, message };
      }
      case 'timeout':
      case 'early': {
        const { id, section } = sites[site].timers[detail];
        return { kind: 'timeout', node, timer: id, section: sections[section] };
      }
      case 'application':
      case 'draw':
        return this.offered(kind, node, detail);
      case 'ready':
        return { kind: 'host', node, event: { type: kind } };
      case 'suspect':
      case 'trust':
        return { kind: 'host', node, event: { type: kind, id: members[detail] } };
      case 'partition': {
        const { side, oneWay } = weathers.partitions[detail];
        return { kind, nodes: side.map((index) => members[index]), oneWay };
      }
      case 'heal':
      case 'tick':
        return { kind: 'heal' };
      default:
        return { kind, node };
    }
  }

  /** The one job or draw that a process has next. */
  private offered(kind: 'application' | 'draw', node: number, value: number): Move {
    const wanted = kind === 'draw' ? 'host' : kind;
    const move = this.system.moves().find((other) => other.node === node && other.kind === wanted);
    if (!move || !('event' in move)) throw new MoveNotEnabledError(`P${node} has no ${kind} next.`);
    return kind === 'draw' ? { ...move, event: { ...move.event, value } } : move;
  }
}

function readsWallClock(setup: Setup): boolean {
  const [early, late] = [0, 1_000_000].map((startedAt) => {
    const input = { ...setup.inputOf(0), restarted: true, startedAt };
    return canonicalJson(new Host(setup.algorithm.machine, input).start().snapshot.context);
  });
  return early !== late;
}

/** Replays a path, and the cycle after it, on the live actor system, and has that confirm it. */
export function confirm(model: Model, path: Path, cycle?: readonly Label[]): Counterexample {
  const rehearsal = new Rehearsal(model, path.start);
  const { system } = rehearsal;
  try {
    rehearsal.follow(path.labels);
    const [cycleStart, before] = [system.steps.length, cycle && rehearsal.fingerprint()];
    rehearsal.follow(cycle ?? []);
    const unmet = cycle && before === rehearsal.fingerprint() && system.unmet();
    if (unmet) system.closeCycle({ ...unmet, cycleStart });
  } catch (error) {
    throw error instanceof MoveNotEnabledError ? unconfirmed(system, error.message) : error;
  }
  return confirmed(system);
}

/** The violation that a live system has come to. */
export function confirmed(system: Simulation): Counterexample {
  const trace = system.trace();
  if (!trace.violation) throw unconfirmed(system, 'They break no property.');
  return { violation: { ...trace.violation, steps: trace.steps }, trace };
}

/** A `sometimes` property has no counterexample: every run is one. */
export function neverTrue({ name, description }: Property): Counterexample['violation'] {
  const explanation = `No run makes this true${description ? `: ${description}` : '.'}`;
  return { kind: 'liveness', property: name, explanation, steps: [] };
}

function unconfirmed({ algorithm }: Simulation, reason: string): MachineError {
  return new MachineError(
    `Live actors of "${algorithm.name}" do not repeat the counterexample that the ` +
      `search found. ${reason} The likely cause is a machine or a property that is impure: ` +
      'it depends on something outside its context and event.',
  );
}

/** A machine's failure, with the shortest way to it. */
export function locate(model: Model, { failure, path }: FailureOnPath): MachineError {
  const rehearsal = new Rehearsal(model, path.start);
  rehearsal.follow(path.labels);
  const moves = rehearsal.system.steps.map(moveName).join('; ');
  const message = moves ? `${failure.message}\nThat comes after: ${moves}.` : failure.message;
  return new MachineError(message, { cause: failure.cause });
}
