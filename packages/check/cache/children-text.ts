import type { LocalState } from '../../semantics/index.js';
import { exactJson, NotComparable } from './exact-json.js';
import { reportsSnapshots } from '../../core/xstate/index.js';

export function textOf(name: string, value: unknown): string {
  try {
    return exactJson(value);
  } catch (error) {
    throw error instanceof NotComparable ? new NotComparable(name + error.message) : error;
  }
}

export function historyText(history: LocalState['snapshot']['historyValue'] | undefined): string {
  let text = '';
  for (const key in history)
    text += JSON.stringify([key, history[key]?.map(({ id }: { id: string }) => id)]);
  return text;
}

const logicNumbers = new WeakMap<object, number>();
let logics = 0;

/** Two pieces of logic may go by one name. */
function numberOf(logic: object): number {
  if (!logicNumbers.has(logic)) logicNumbers.set(logic, logics++);
  return logicNumbers.get(logic)!;
}

/** An effect's input may hold anything, since only its outcomes depend on it. */
function inputText(input: unknown): string {
  try {
    return exactJson(input);
  } catch {
    return '';
  }
}

/** Equal for two processes whose children are the same. A reference reads as its address. */
export function childrenText({ snapshot, children }: LocalState): string {
  if (!children) return '';
  const texts = children.map(
    ({ address, name, actor, machine, running, systemId, outcomes, snapshot: own }) => {
      const facts = [
        address,
        actor.id,
        name,
        machine && numberOf(machine.config),
        running,
        systemId,
        own.status,
      ];
      const data = (['context', 'output', 'error'] as const).map((key) =>
        own[key] === undefined ? '' : textOf(`${address}: ${key}`, own[key]),
      );
      const watched = reportsSnapshots(actor);
      return (
        JSON.stringify([...facts, watched, own.value, own.children, outcomes]) +
        [...data, inputText(own.input), historyText(own.historyValue)].join('\n')
      );
    },
  );
  return `\n${JSON.stringify(snapshot.children)}${texts.sort().join('\n')}`;
}
