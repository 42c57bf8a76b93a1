import type { Command, Id, Message, ProcessInput } from '../../core/index.js';
import type { Draft } from './reaction.js';

const HOW_TO_SEND = `Emit { type: 'send', to, message: { type } }, or call send(to, { type })`;

// A thousand processes share one list of members, so they share one set too.
const memberSets = new WeakMap<readonly Id[], ReadonlySet<Id>>();

/** Checks and records the sends and draws that a process emits. */
export class Commands {
  private readonly members: ReadonlySet<Id>;

  constructor(
    private readonly input: ProcessInput,
    private readonly sendToSelf: (event: Message) => void,
  ) {
    this.members = memberSets.get(input.members) ?? new Set(input.members);
    memberSets.set(input.members, this.members);
  }

  /** Returns false if the event is no command. */
  record(emitted: Message, reaction: Draft): boolean {
    const command = emitted as Command;
    if (command.type === 'draw') {
      const { name, below } = command;
      if (!Number.isSafeInteger(below) || below < 1) {
        throw new Error(`it drew "${name}" below ${below}, which is not a positive integer`);
      }
      reaction.draws = [...reaction.draws, { name, below }];
    } else if (command.type === 'send') {
      this.send(command.to, command.message, reaction);
    } else if (emitted.to !== undefined && emitted.type === emitted.type.toUpperCase()) {
      throw new Error(`it emitted ${emitted.type}, which reaches nobody. ${HOW_TO_SEND}`);
    } else {
      return false;
    }
    return true;
  }

  private send(to: Id, message: Message, { sends }: Draft): void {
    if (typeof message?.type !== 'string')
      throw new Error(`it sent a message without a type. ${HOW_TO_SEND}`);
    if (!this.members.has(to) && !(this.input.open && Number.isSafeInteger(to))) {
      throw new Error(`it sent ${message.type} to ${JSON.stringify(to)}, who is not a member`);
    }
    const previous = sends.at(-1);
    // A spread with one more key costs V8 several times as much.
    const event =
      previous?.message === message
        ? previous.event
        : Object.assign({}, message, { from: this.input.id });
    if (to === this.input.id) this.sendToSelf(event);
    else sends.push({ to, message, event });
  }
}
