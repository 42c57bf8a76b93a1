/** Turns steps into the wire events of `@statelyai/inspect`. */
import type { AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import { processName, processNamer, type Id, type Message } from '../core/contract.js';
import { toShown, resolveScenario, type Algorithm, type Scenario } from '../core/index.js';
import type { Child, Reaction } from '../semantics/index.js';
import type { Observer } from '../semantics/observer.js';
import type { ProcessMove, Step } from '../core/trace/trace.js';
import { isChildEvent } from '../core/algorithm/outcomes.js';
import { isBuiltIn, INIT_EVENT, isAfter } from '../core/xstate/index.js';
import { ChildSessions } from './children.js';
import { senderTo, type Inspector, type Send } from './inspector.js';
import type { WireEvent } from './wire.js';
import { SESSION_PREFIX } from './limits.js';

export interface InspectorNames {
  /** The name of the whole system. By default, the id of the first machine. */
  name?: string;
  /** The name of a process. By default P1, P2, … */
  nameOf?(node: Id): string;
  /** Processes that are crashed from the beginning. They are shown as stopped. */
  down?: readonly Id[];
  /** The machine of a process, where they differ by role. */
  machineOf?(node: Id): AnyStateMachine;
  /** For a run without an end: how many events to keep for an inspector that connects late. */
  backlogMax?: number;
}

/** The names and charts of the processes of a scenario. */
export function namesOf(algorithm: Algorithm, given: Scenario): InspectorNames {
  const { down, roles } = resolveScenario(algorithm, given);
  if (!roles) return { down };
  const roleOf = (id: Id): string => Object.keys(roles).find((role) => roles[role].includes(id))!;
  const machineOf = (id: Id): AnyStateMachine => algorithm.roles![roleOf(id)].machine;
  return { name: algorithm.name, nameOf: processNamer({ roles }), down, machineOf };
}

/** The version of `@statelyai/inspect` whose wire format this is. */
const WIRE_VERSION = '0.7.2';

const definitions = new WeakMap<AnyStateMachine, string>();

/** The whole chart as JSON, with its states in the order written. Inline code shows by name. */
function definitionOf(machine: AnyStateMachine): string {
  if (!definitions.has(machine)) {
    const named = (_: string, value: unknown): unknown =>
      typeof value === 'function' ? { type: value.name } : value;
    definitions.set(machine, JSON.stringify({ ...machine.config, context: undefined }, named));
  }
  return definitions.get(machine)!;
}

/** A copy, because an adapter may hold it for long and a sanitizer may change it. */
const copy = <Value>(value: Value): Value => toShown(value) as Value;

interface Session {
  id: string;
  snapshot?: AnyMachineSnapshot;
  children?: ChildSessions;
}

const START = { type: INIT_EVENT };

let systems = 0;

class InspectorObserver implements Observer {
  private readonly rootId = `${SESSION_PREFIX}${++systems}`;
  private readonly sessions = new Map<Id, Map<string | undefined, Session>>();
  private sent = 0;

  constructor(
    private readonly send: Send,
    private readonly names: InspectorNames,
  ) {}

  started(
    node: Id,
    section: string | undefined,
    snapshot: AnyMachineSnapshot,
    _timers?: unknown,
    children?: readonly Child[],
    outputs: readonly Message[] = [],
  ): void {
    const { machine, value } = snapshot;
    if (this.sent === 0) {
      const name = this.names.name ?? machine.id;
      const definition = JSON.stringify({ id: name });
      const root = { name, definition, snapshot: { status: 'active', value: {} } };
      this.emit('@xstate.actor', this.rootId, root);
    }
    const known = this.sessions.get(node)?.get(section);
    if (known) {
      // The step that recovers the process comes next, and shows it.
      known.snapshot = snapshot;
      this.showChildren(known, { children }, START);
      return;
    }
    const session = this.register(node, section, definitionOf(machine), this.view(snapshot));
    session.snapshot = snapshot;
    this.showChildren(session, { children }, START);
    this.showOutputs(session, outputs);
    for (const absent of this.names.down ?? []) {
      if (this.sessions.get(absent)?.has(section)) continue;
      const own = this.names.machineOf?.(absent) ?? machine;
      const initial = own.id === machine.id ? value : (own.config.initial ?? {});
      const stopped = { status: 'stopped', value: initial, context: {} };
      this.register(absent, section, definitionOf(own), stopped);
    }
  }

  stepped(step: Step, reaction: Reaction | undefined): void {
    // What strikes the network alone shows at the root, the parent of all processes.
    if (step.kind === 'heal' || step.kind === 'partition' || 'to' in step) {
      const { kind: type, from, to, message, nodes } = step as Step & Record<string, undefined>;
      this.emit('@xstate.event', this.rootId, { event: copy({ type, from, to, message, nodes }) });
    } else if (step.kind === 'deliver') {
      const source = this.session(step.from, step.section);
      const event = { ...step.message, from: step.from };
      this.tell(this.session(step.node, step.section), event, reaction, source);
    } else if (step.kind === 'timeout') {
      this.tell(this.session(step.node, step.section), { type: step.timer }, reaction);
    } else if ('event' in step) {
      this.tell(this.session(step.node, step.section), step.event, reaction);
    } else {
      for (const session of this.sessions.get(step.node)?.values() ?? []) {
        this.tell(session, { type: step.kind }, undefined, undefined, step.kind === 'crash');
      }
    }
    if (!step.outputs) return;
    // A recovery names no section, so its outputs show at the first.
    const { node, section } = step as Step & ProcessMove;
    const sessions = this.sessions.get(node)!;
    this.showOutputs(sessions.get(section) ?? [...sessions.values()][0], step.outputs);
  }

  /** An output goes to the application, for which the root stands. */
  private showOutputs({ id: sourceId }: Session, outputs: readonly Message[]): void {
    for (const output of outputs)
      this.emit('@xstate.event', this.rootId, { event: copy(output), sourceId });
  }

  private tell(
    session: Session,
    event: Message,
    reaction: Reaction | undefined,
    source?: Session,
    stopped = false,
  ): void {
    // What is meant for a child shows as the events that pass between the actors.
    const isForChild = isChildEvent(event) || (isAfter(event.type) && !isBuiltIn(event.type));
    if (!isForChild)
      this.emit('@xstate.event', session.id, { event: copy(event), sourceId: source?.id });
    if (reaction || stopped) this.showChildren(session, reaction ?? {}, event);
    session.snapshot = reaction?.snapshot ?? session.snapshot;
    if (!session.snapshot) return;
    const cause = (isForChild && reaction?.relays.findLast(({ to }) => to === '')?.event) || event;
    const snapshot = { ...this.view(session.snapshot), ...(stopped && { status: 'stopped' }) };
    this.emit('@xstate.snapshot', session.id, { event: copy(cause), snapshot });
  }

  private showChildren(
    session: Session,
    { children, started, relays }: Partial<Reaction>,
    cause: Message,
  ): void {
    if (!children && !session.children) return;
    const emit = this.emit.bind(this);
    session.children ??= new ChildSessions(session.id, { emit, definitionOf });
    session.children.update(children ?? [], started ?? [], relays ?? [], cause);
  }

  private view({ status, value, context, tags }: AnyMachineSnapshot): object {
    return copy({ status, value, context, tags: [...tags], children: {}, historyValue: {} });
  }

  /** A process that runs elsewhere, as a live node's peers do, is known only by its name. */
  private session(node: Id, section: string | undefined): Session {
    return (
      this.sessions.get(node)?.get(section) ??
      this.register(node, section, JSON.stringify({ id: 'peer' }), { status: 'active' })
    );
  }

  private register(
    node: Id,
    section: string | undefined,
    definition: string,
    snapshot: object,
  ): Session {
    const suffix = section === undefined ? '' : ` (${section})`;
    const name = (this.names.nameOf ?? processName)(node) + suffix;
    const session = { id: `${this.rootId}:${processName(node)}${suffix}` };
    this.sessions.set(node, (this.sessions.get(node) ?? new Map()).set(section, session));
    this.emit('@xstate.actor', session.id, { name, parentId: this.rootId, definition, snapshot });
    return session;
  }

  private emit(type: WireEvent['type'], sessionId: string, fields: object): void {
    const { rootId } = this;
    const stamp = { id: `${rootId}:${++this.sent}`, createdAt: String(Date.now()) };
    const wire = { type, _version: WIRE_VERSION, rootId, sessionId, ...stamp, ...fields };
    this.send(wire as WireEvent);
  }
}

/**
 * Shows a run, a replay or one live node in an XState inspector. Each process is an actor with its
 * whole chart, and each message goes straight from its sender to its receiver.
 */
export const inspectorObserver = (
  inspector: Inspector,
  names: InspectorNames = {},
): Required<Observer> => new InspectorObserver(senderTo(inspector, names.backlogMax), names);
