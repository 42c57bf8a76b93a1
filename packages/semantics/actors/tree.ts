/**
 * The children of one process. They are XState's own actors, so XState decides what they do and in
 * which order. Each step works on fresh copies, which makes an earlier state safe to go on from.
 */
import type { AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import type { Message } from '../../core/index.js';
import {
  isGeneratedId,
  copyActor,
  isRunning,
  parentOf,
  referenceTo,
  setSnapshot,
  type Actor,
} from '../../core/xstate/index.js';
import type { Child, ChildSnapshot } from './child.js';
import { replaceInSnapshot } from './references.js';

/** What is known of a child during a step. A new one gets its address when the step ends. */
export interface Member {
  address?: string;
  readonly name: string;
  readonly outcomes: readonly Message[] | undefined;
}

export class ActorTree {
  /** In the order of creation, so each comes after its parent. */
  readonly members = new Map<Actor, Member>();
  /** While copies are being made, nothing that they do is an event. */
  copying = false;

  constructor(
    private readonly root: Actor,
    private readonly bySystemId: Map<string, Actor>,
  ) {}

  clear(): void {
    if (this.members.size === 0) return;
    this.members.clear();
    this.bySystemId.clear();
  }

  /** Makes copies of the children, and returns the snapshot with its references pointing at them. */
  restore(snapshot: AnyMachineSnapshot, children: readonly Child[]): AnyMachineSnapshot {
    const copies = new Map<unknown, Actor>();
    // Another host may have made the state, so its root stands for this one.
    const copyOf = (actor: Actor): Actor | undefined =>
      copies.get(actor) ?? ('isProcess' in actor ? this.root : undefined);
    this.copying = true;
    for (const child of children) {
      const original = child.actor as Actor;
      const copy = copyActor(original, copyOf(parentOf(original)!)!, child.running);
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
      setSnapshot(copies.get(actor)!, replaceInSnapshot(snapshot, copyOf));
    }
    return replaceInSnapshot(snapshot, copyOf);
  }

  has(actor: Actor): boolean {
    return actor === this.root || this.members.has(actor);
  }

  at(address: string): Actor | undefined {
    if (address === '') return this.root;
    for (const [actor, member] of this.members) if (member.address === address) return actor;
    return undefined;
  }

  addressOf(actor: Actor | undefined): string {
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
    const systemIds = new Map(Array.from(this.bySystemId, ([id, actor]) => [actor, id]));
    const children: Child[] = [];
    for (const [actor, { address = '', name, outcomes }] of this.members) {
      actor.toJSON = () => referenceTo(address);
      if (!kept.has(actor)) continue;
      const running = isRunning(actor);
      const isAddressed = outcomes?.[0]?.actor === address;
      children.push({
        address,
        parent: this.addressOf(parentOf(actor)),
        name,
        actor,
        snapshot: actor.getSnapshot() as ChildSnapshot,
        machine: 'root' in actor.logic ? (actor.logic as AnyStateMachine) : undefined,
        running,
        systemId: systemIds.get(actor),
        outcomes: !running
          ? outcomes && []
          : isAddressed
            ? outcomes
            : outcomes?.map(({ type, ...rest }) => ({ type, actor: address, ...rest })),
      });
    }
    return children;
  }

  private reachableFrom(snapshot: AnyMachineSnapshot): Set<Actor> {
    const reached = new Set<Actor>();
    const reach = (actor: Actor): void => {
      if (this.members.has(actor)) reached.add(actor);
    };
    for (const actor of this.members.keys()) if (isRunning(actor)) reach(actor);
    replaceInSnapshot(snapshot, reach);
    for (const actor of reached) {
      reach(parentOf(actor)!);
      replaceInSnapshot(actor.getSnapshot(), reach);
    }
    return reached;
  }

  /** A running child keeps its address. One that has ended gives way to a new one with its id. */
  private assignAddresses(kept: ReadonlySet<Actor>): void {
    const taken = new Set<string>();
    const [starting, ended]: Actor[][] = [[], []];
    for (const [actor, { address }] of this.members) {
      if (!isRunning(actor)) ended.push(actor);
      else if (address === undefined) starting.push(actor);
      else taken.add(address);
    }
    for (const actor of [...starting, ...ended]) {
      const parent = this.addressOf(parentOf(actor));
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
  isGeneratedId(id) ? name : id.replace(/^x(?=:\d+$)/, () => name);
