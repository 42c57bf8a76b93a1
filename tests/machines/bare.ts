import type { Algorithm, JsonObject, Message } from 'quorate';
import { createActor, SimulatedClock } from 'xstate';

/** One process under a bare `createActor`, with none of the runtime. */
export function bare(algorithm: Algorithm, id: number, members: number[], more: JsonObject = {}) {
  const clock = new SimulatedClock();
  const actor = createActor(algorithm.machine, { input: { id, members, ...more }, clock });
  let emitted: JsonObject[] = [];
  actor.on('*', (command) => emitted.push(command));
  actor.subscribe({ error: () => {} });
  actor.start();
  /** What the process sends, each message with its `to`, and what it draws. */
  const during = (act: () => void) => {
    emitted = [];
    act();
    if (actor.getSnapshot().status === 'error') throw actor.getSnapshot().error;
    return emitted.map((command) =>
      command.type === 'send' ? { ...(command.message as Message), to: command.to } : command,
    );
  };
  return {
    give: (type: string, fields: JsonObject = {}) => during(() => actor.send({ type, ...fields })),
    wait: (time: number) => during(() => clock.increment(time)),
    get state() {
      return actor.getSnapshot().value;
    },
    get context() {
      return actor.getSnapshot().context;
    },
  };
}
