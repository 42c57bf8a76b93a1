import type { Message } from '../../core/index.js';
import type { Host, Interpreter, LocalState, Reaction } from '../../semantics/index.js';

/** Takes a host's steps with no actor around them, for a run to which nobody can subscribe. */
export class LoggingHost implements Interpreter {
  constructor(
    private readonly host: Host,
    private readonly logger: (...words: unknown[]) => void,
  ) {}

  start(): Reaction {
    return this.logged(this.host.start());
  }

  react(local: LocalState, event: Message): Reaction {
    return this.logged(this.host.react(local, event));
  }

  private logged(reaction: Reaction): Reaction {
    for (const words of reaction.logs) this.logger(...words);
    return reaction;
  }
}
