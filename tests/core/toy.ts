import { createMachine, emit, type AnyStateMachine } from 'xstate';
import type { Algorithm } from 'quorate';

/** An algorithm with one application event, `go`, and no properties unless it is given some. */
export const toy = (machine: AnyStateMachine, more: Partial<Algorithm> = {}): Algorithm => ({
  name: 'toy',
  family: { name: 'toy', request: 'go' },
  machine,
  ...more,
});

/** The same from a plain XState config, as a user without `protocol` would write it. */
export const plainToy = (config: object, more: Partial<Algorithm> = {}) =>
  toy(createMachine({ id: 'toy', context: ({ input }) => ({ id: input?.id }), ...config }), more);

export const send = (to: number, type: string) => emit({ type: 'send', to, message: { type } });
