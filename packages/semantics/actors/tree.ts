/**
 * The children of one process. They are XState's own actors, so XState decides what they do and in
 * which order. Each step works on fresh copies, which makes an earlier state safe to go on from.
 */
import type { AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import {
  isGeneratedId,
  copyActor,
  isRunning,
  parentOf,
  referenceTo,
  setSnapshot,
  type Actor,
} from '../../core/xstate/index.js';
import { ObjectGraph, type Message } from '../../core/index.js';
import type { Child, ChildSnapshot } from './child.js';
import { dataOf, withImages } from './references.js';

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

  /** Makes copies of the children. `graph` has the values of the state, which may refer to them. */
  restore(children: readonly Child[], graph: ObjectGraph): Map<unknown, unknown> {
    const images = new Map<unknown, unknown>();
    // Another host may have made the state, so its root stands for this one.
    const copyOf = (actor: Actor): Actor => (images.get(actor) ?? this.root) as Actor;
    this.copying = true;
    for (const { actor, running, address, name, outcomes, systemId } of children) {
      const copy = copyActor(actor as Actor, copyOf(parentOf(actor)!), running);
      images.set(actor, copy);
      this.members.set(copy, { address, name, outcomes });
      if (systemId !== undefined) this.bySystemId.set(systemId, copy);
    }
    this.copying = false;
    const referred = graph.actors;
    for (const actor of referred)
      if ('isProcess' in actor && actor !== this.root) images.set(actor, this.root);
    if (referred.length > 0) graph.copyInto(images);
    for (const { actor, snapshot } of children)
      setSnapshot(copyOf(actor as Actor), withImages(snapshot, images));
    return images;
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

  /**
   * The first id made from `name` that no child has, and that no value of the state mentions. The
   * machine cannot tell it from an id that is new, and using ids again lets a state recur.
   */
  freeId(name: string | undefined, graph: ObjectGraph): string {
    const taken = new Set<unknown>();
    for (const { id, sessionId } of this.members.keys()) taken.add(id).add(sessionId);
    const texts = [...graph.entries.values()].flatMap(({ contents }) =>
      contents.filter((item) => typeof item === 'string'),
    );
    for (let number = 1; ; number++) {
      const id = `${name ?? 'x'}:${number}`;
      if (!taken.has(id) && !texts.some((text) => text.includes(id))) return id;
    }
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
    const reachFrom = (from: ChildSnapshot): void => {
      for (const child of Object.values(from.children ?? {})) reach(child as Actor);
      new ObjectGraph(dataOf(from)).actors.forEach(reach);
    };
    for (const actor of this.members.keys()) if (isRunning(actor)) reach(actor);
    if (reached.size === this.members.size) return reached;
    reachFrom(snapshot);
    // Older versions of XState leave some actors registered after they have ended.
    this.bySystemId.forEach(reach);
    for (const actor of reached) {
      reach(parentOf(actor)!);
      reachFrom(actor.getSnapshot());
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
