/** Variables outside the context on which a condition depends alone. A search sees one value of each. */
import type { AnyStateNode } from 'xstate';
import { machinesIn, statesIn, transitionsFrom, type Algorithm } from '../../core/index.js';
import { functionsOf } from '../../semantics/source/functions.js';
import { ANY_DEPTH, ANY_KEY } from '../../semantics/source/refs.js';
import { usesOf } from '../../semantics/source/uses.js';

const CONSTANT = /^([A-Z][A-Z\d_]+(\.|$)|process\.env)/;
const GLOBAL = /^(globalThis|window|document|navigator|location|localStorage|sessionStorage)\b/;
/** Asking this of a variable is no more than reading the variable. */
const BUILT_IN_READ = /\.(startsWith|endsWith|includes|test)$/;

function rulesOf(state: AnyStateNode): { guards: object[]; actions: object[] } {
  const transitions = transitionsFrom(state);
  const actions = [...state.entry, ...state.exit, ...transitions.flatMap(({ actions }) => actions)];
  return {
    guards: transitions.flatMap(({ guard }) => functionsOf(guard, state.machine)),
    actions: actions.flatMap((action) => functionsOf(action, state.machine, 'actions')),
  };
}

/** `blocking` are the guards that have kept a state from being reached. */
export function outsideVariables(
  { machine, standalone }: Algorithm,
  reached: readonly AnyStateNode[],
  blocking: readonly object[],
): string[] {
  const below = machinesIn(machine!)
    .slice(1)
    .flatMap(({ root }) => statesIn(root));
  const rules = [...reached, ...below].map(rulesOf);
  const guards = new Set(rules.flatMap(({ guards }) => guards));
  const all = [...new Set([...guards, ...rules.flatMap(({ actions }) => actions)])];
  const copies = new Map<string, number>();
  for (const source of all.map(String)) copies.set(source, (copies.get(source) ?? 0) + 1);
  const names = all.flatMap((code) => {
    const { outsideTests = [], outsideResults = [] } = usesOf(code) ?? {};
    // A factory's argument is fixed. It shows as a plain variable, or in a function that is made many times.
    const mayChange = (name: string): boolean =>
      GLOBAL.test(name) ||
      (copies.get(String(code)) === 1 && (name.includes('.') || blocking.includes(code)));
    return [...outsideTests, ...(guards.has(code) ? outsideResults : [])]
      .map(({ path }) => path.slice(1).filter((key) => key !== ANY_KEY && key !== ANY_DEPTH))
      .map((keys) => keys.join('.').replace(BUILT_IN_READ, ''))
      .filter(mayChange);
  });
  const { constants = [] } = standalone!;
  return names.filter(
    (name) => !CONSTANT.test(name) && !constants.some((each) => `${name}.`.startsWith(`${each}.`)),
  );
}
