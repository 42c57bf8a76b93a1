/**
 * The children of one process. They are XState's own actors, so XState decides what they do and in
 * which order. Each step works on fresh copies, which makes an earlier state safe to go on from.
 */
import {
  createActor,
  type AnyActorLogic,
  type AnyMachineSnapshot,
  type AnyStateMachine,
} from 'xstate';
import type { Message } from '../../core/index.js';
import type { Child, ChildSnapshot } from './child.js';
import { referenceTo, replaceInSnapshot, RUNNING, type ActorInternals } from './references.js';

/** What is known of a child during a step. A new one gets its address when the step ends. */
export interface Member {
  address?: string;
  readonly name: string;
  readonly outcomes: readonly Message[] | undefined;
}

const INERT: AnyActorLogic = {
  getInitialSnapshot: () => ({ status: 'active', output: undefined, error: undefined }),
  transition: (snapshot) => snapshot,
  getPersistedSnapshot: (snapshot) => snapshot,
};

export class ActorTree {
  /** In the order of creation, so each comes after its parent. */
  readonly members = new Map<ActorInternals, Member>();
  readonly bySystemId = new Map<string, ActorInternals>();
  /** While copies are being made, nothing that they do is an event. */
  copying = false;

  constructor(private readonly root: ActorInternals) {}

  clear(): void {
    if (this.members.size === 0) return;
    this.members.clear();
    this.bySystemId.clear();
  }

  /** Makes copies of the children, and returns the snapshot with its references pointing at them. */
  restore(snapshot: AnyMachineSnapshot, children: readonly Child[]): AnyMachineSnapshot {
    const copies = new Map<unknown, ActorInternals>();
    // Another host may have made the state, so its root stands for this one.
    const copyOf = (actor: ActorInternals): ActorInternals | undefined =>
      copies.get(actor) ?? ('isProcess' in actor ? this.root : undefined);
    this.copying = true;
    for (const child of children) {
      const original = child.actor as ActorInternals;
      const { id, src, systemId, _syncSnapshot: syncSnapshot } = original;
      const parent = copyOf(original._parent!);
      const made = createActor(INERT, { id, src, parent, syncSnapshot } as object);
      const copy = made as unknown as ActorInternals;
      if (child.running) made.start();
      else copy._stop();
      Object.assign(copy, { logic: original.logic, systemId, sessionId: id });
      copies.set(original, copy);
      this.members.set(copy, {
        address: child.address,
        name: child.name,
        outcomes: child.outcomes,
      });
      if (child.systemId !== undefined) this.bySystemId.set(child.systemId, copy);
    }
    this.copying = false;
    for (const { actor, snapshot } of children) {
      copies.get(actor)!._snapshot = replaceInSnapshot(snapshot, copyOf);
    }
    return replaceInSnapshot(snapshot, copyOf);
  }

  has(actor: ActorInternals): boolean {
    return actor === this.root || this.members.has(actor);
  }

  at(address: string): ActorInternals | undefined {
    if (address === '') return this.root;
    for (const [actor, member] of this.members) if (member.address === address) return actor;
    return undefined;
  }

  addressOf(actor: ActorInternals | undefined): string {
    return (actor && this.members.get(actor)?.address) ?? '';
  }

  /** An id for a child that was given none. Reusing ids lets a state recur. */
  freeId(): string {
    const taken = new Set(Array.from(this.members.keys(), ({ id }) => id));
    let number = 1;
    while (taken.has(`x:${number}`)) number++;
    return `x:${number}`;
  }

  /** Addresses every child, and returns those that run or that something refers to. */
  capture(snapshot: AnyMachineSnapshot): Child[] {
    const kept = this.reachableFrom(snapshot);
    this.assignAddresses(kept);
    const registered = new Set(this.bySystemId.values());
    const children: Child[] = [];
    for (const [actor, { address = '', name, outcomes }] of this.members) {
      actor.toJSON = () => referenceTo(address);
      if (!kept.has(actor)) continue;
      const running = actor._processingStatus === RUNNING;
      const isAddressed = outcomes?.[0]?.actor === address;
      children.push({
        address,
        parent: this.addressOf(actor._parent),
        name,
        actor,
        snapshot: actor._snapshot as ChildSnapshot,
        machine: 'root' in actor.logic ? (actor.logic as AnyStateMachine) : undefined,
        running,
        systemId: registered.has(actor) ? actor.systemId : undefined,
        outcomes: !running
          ? outcomes && []
          : isAddressed
            ? outcomes
            : outcomes?.map(({ type, ...rest }) => ({ type, actor: address, ...rest })),
      });
    }
    return children;
  }

  private reachableFrom(snapshot: AnyMachineSnapshot): Set<ActorInternals> {
    const reached = new Set<ActorInternals>();
    const reach = (actor: ActorInternals): void => {
      if (this.members.has(actor)) reached.add(actor);
    };
    for (const actor of this.members.keys()) if (actor._processingStatus === RUNNING) reach(actor);
    replaceInSnapshot(snapshot, reach);
    for (const actor of reached) {
      reach(actor._parent!);
      replaceInSnapshot(actor._snapshot, reach);
    }
    return reached;
  }

  /** A running child keeps its address. One that has ended gives way to a new one with its id. */
  private assignAddresses(kept: ReadonlySet<ActorInternals>): void {
    const taken = new Set<string>();
    const [starting, ended]: ActorInternals[][] = [[], []];
    for (const [actor, { address }] of this.members) {
      if (actor._processingStatus !== RUNNING) ended.push(actor);
      else if (address === undefined) starting.push(actor);
      else taken.add(address);
    }
    for (const actor of [...starting, ...ended]) {
      const parent = this.addressOf(actor._parent);
      const member = this.members.get(actor)!;
      const path = `${parent && `${parent}/`}${shownId(actor.id, member.name)}`;
      if (!kept.has(actor)) {
        member.address ??= path;
        continue;
      }
      let address = path;
      for (let nth = 2; taken.has(address); nth++) address = `${path}#${nth}`;
      taken.add((member.address = address));
    }
  }
}

/** An id that XState made up, `0.machine.state` or `x:3`, says less than the actor's name does. */
const shownId = (id: string, name: string): string =>
  /^\d+\./.test(id) ? name : id.replace(/^x(?=:\d+$)/, () => name);
