import type { AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import type { Family, Message } from '../../core/index.js';
import type { Draft } from './reaction.js';

/** Follows the open request of a family whose requests are granted. See `LocalState.request`. */
export class Requests {
  private readonly grant: NonNullable<Family['grant']>;

  constructor(
    private readonly machine: AnyStateMachine,
    private readonly family: Family,
  ) {
    this.grant = family.grant!;
  }

  /** Notes a request or its cancellation. Returns true if the chart is not to get the event. */
  absorbs({ type }: Message, reaction: Draft): boolean {
    if (type === this.family.request) {
      const renewed = reaction.request === 'cancelled';
      reaction.request = renewed ? undefined : 'ignored';
      return renewed;
    }
    if (type !== this.grant.cancel) return false;
    const emulated = !this.machine.events.includes(type);
    const waiting = reaction.snapshot.hasTag(this.grant.waiting);
    reaction.request = emulated && waiting ? 'cancelled' : undefined;
    return emulated;
  }

  /** A request is no longer ignored once the chart has passed through a state that shows it. */
  notePassing({ tags }: AnyMachineSnapshot, reaction: Draft): void {
    if (tags.has(this.grant.waiting) || tags.has(this.grant.granted)) reaction.request = undefined;
  }

  /** The event that gives back the grant of a cancelled request, if that grant has now come. */
  releaseDue(reaction: Draft): Message | undefined {
    if (reaction.snapshot.hasTag(this.grant.waiting)) return undefined;
    reaction.request = undefined;
    return reaction.snapshot.hasTag(this.grant.granted) ? { type: this.family.finish! } : undefined;
  }
}
