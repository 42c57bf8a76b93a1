import { amend, protocol, type Algorithm } from 'quorate';
import { createMachine } from 'xstate';

/** Guards and actions as `protocol` takes them, without their types. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Rules = Partial<Record<'guards' | 'actions', Record<string, (args: any) => any>>>;

export interface Mutation extends Rules {
  role?: string;
  chart?: object;
  /** A key to take out of `durable`. */
  forgets?: string;
}

/** A shipped algorithm with one mistake in it. */
export function mutant(
  algorithm: Algorithm,
  { role, chart = {}, forgets, ...rules }: Mutation,
): Algorithm {
  const { config, implementations } =
    algorithm.machine ?? Object.values(algorithm.roles!)[0].machine;
  const own = role ? algorithm.roles![role].machine : { config, implementations };
  const machine = createMachine(amend(own.config as Parameters<typeof amend>[0], chart) as object)
    .provide(own.implementations as object)
    .provide(protocol().define(rules).implementations as object);
  const durable = algorithm.durable?.filter((key) => key !== forgets);
  if (algorithm.machine) return { ...algorithm, machine, durable };
  const roles = role
    ? { ...algorithm.roles, [role]: { ...algorithm.roles![role], machine } }
    : algorithm.roles;
  return { ...algorithm, roles, durable };
}
